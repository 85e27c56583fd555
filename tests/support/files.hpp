// Scratch folders, fixtures and the public data.
#pragma once

#include <doctest/doctest.h>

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

 private:
  Path path_;
};

}  // namespace bifolio::test
