// Runs the bifolio command in a scratch folder.
#pragma once

#include <sys/wait.h>

#include "support/files.hpp"

namespace bifolio::test {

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

struct Shell : ScratchFolder {
  /// Runs a shell line in this folder. `bifolio` is the command under test.
  Outcome run(const std::string& line) const {  // NOLINT(*-nodiscard): set-up steps ignore it.
    const ScratchFolder logs;
    const std::string script = concat(
        "bifolio() { '", BIFOLIO_COMMAND, "' \"$@\"; }; cd '", (*this / ".").string(), "' && (",
        line, ") >'", (logs / "out").string(), "' 2>'", (logs / "err").string(), "'");
    const int status = std::system(script.c_str());  // NOLINT(*-command-processor)
    return {WEXITSTATUS(status), logs.read("out"), logs.read("err")};
  }

  /// Runs the command, and sends it Ctrl-C after two lines of progress. The rest are in `out`.
  [[nodiscard]] Outcome interrupted(const std::string& arguments) const {
    return run(concat("mkfifo log; '", BIFOLIO_COMMAND, "' ", arguments,
                      " 2> log & { read a; read b; kill -INT $!; cat; } < log; wait $!"));
  }

  /// The message of a line that must fail cleanly.
  [[nodiscard]] std::string error_of(const std::string& line) const {
    const Outcome outcome = run(line);
    CHECK_MESSAGE((outcome.status == 1 || outcome.status == 2), line);
    return outcome.err;
  }
};

inline std::string quoted(const Path& path) { return "'" + path.string() + "'"; }

}  // namespace bifolio::test
