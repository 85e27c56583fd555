// Scratch folders, the public data, and running the bifolio command.
#pragma once

#include <doctest/doctest.h>
#include <sys/wait.h>

#include <bifolio/io/files.hpp>
#include <cstdlib>
#include <filesystem>
#include <string>

namespace bifolio::test {

using io::Path;

inline Path fixture(const std::string& name) { return Path(BIFOLIO_FIXTURES) / name; }

/// Tests of real data carry `* needs_data()`, and run only if BIFOLIO_DATA names its folder.
inline doctest::skip needs_data() { return doctest::skip(std::getenv("BIFOLIO_DATA") == nullptr); }
inline Path data(const std::string& name) {
  const char* folder = std::getenv("BIFOLIO_DATA");
  return absolute(Path(folder != nullptr ? folder : ".") / name);
}

struct Outcome {
  int status;
  std::string out;
  std::string err;

  /// The value of a `name,value` row.
  [[nodiscard]] double metric(const std::string& name) const {
    const std::size_t at = out.find("\n" + name + ",");
    REQUIRE_MESSAGE(at != std::string::npos, (name + " is not in: " + out + err));
    return std::stod(out.substr(at + name.size() + 2));
  }
};

class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "bifolio-XXXXXX";
    REQUIRE(mkdtemp(name.data()) != nullptr);
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    remove_all(path_, ignored);
  }

  Path operator/(const Path& name) const { return path_ / name; }
  [[nodiscard]] auto entries() const {
    return std::distance(std::filesystem::directory_iterator(path_), {});
  }
  [[nodiscard]] std::string read(const Path& name) const { return io::read_file(path_ / name); }

  void write(const Path& name, const std::string& bytes) const {
    create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << bytes;
  }

  /// Runs a shell line in this folder. `bifolio` is the command under test.
  Outcome run(const std::string& line) const {  // NOLINT(*-nodiscard): set-up steps ignore it.
    const ScratchFolder logs;
    const std::string script =
        concat("bifolio() { '", BIFOLIO_COMMAND, "' \"$@\"; }; cd '", path_.string(), "' && (",
               line, ") >'", (logs / "out").string(), "' 2>'", (logs / "err").string(), "'");
    const int status = std::system(script.c_str());  // NOLINT(*-command-processor)
    return {WEXITSTATUS(status), logs.read("out"), logs.read("err")};
  }

  /// The message of a line that must fail cleanly.
  [[nodiscard]] std::string error_of(const std::string& line) const {
    const Outcome outcome = run(line);
    CHECK_MESSAGE((outcome.status == 1 || outcome.status == 2), line);
    return outcome.err;
  }

 private:
  Path path_;
};

inline std::string quoted(const Path& path) { return "'" + path.string() + "'"; }

}  // namespace bifolio::test
