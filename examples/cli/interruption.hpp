// Lets long work finish its step and save, after Ctrl-C or a request to terminate.
#pragma once

#include <atomic>
#include <csignal>
#include <filesystem>
#include <stdexcept>

namespace bifolio::cli {

/// Thrown once the work is saved. The command then ends with status 130.
struct Interrupted : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Where interrupted training leaves what it has, so that an earlier model stays whole.
inline std::filesystem::path checkpoint_beside(std::filesystem::path model) {
  return model += ".checkpoint";
}

/// Catches the signals while it lives. A second one ends the program at once.
class Interruption {
 public:
  Interruption() { handle_with(note); }
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption() { handle_with(SIG_DFL); }

  static bool happened() { return flag; }

 private:
  static void handle_with(void (*handler)(int)) {
    for (const int number : {SIGINT, SIGTERM}) static_cast<void>(std::signal(number, handler));
  }

  static void note(int /*number*/) {
    flag = true;
    handle_with(SIG_DFL);
  }

  static inline std::atomic<bool> flag;
};

}  // namespace bifolio::cli
