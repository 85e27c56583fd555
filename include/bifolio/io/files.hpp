// Reading a whole file, and replacing one atomically.
#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <memory>
#include <random>
#include <string>
#include <string_view>
#include <system_error>

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

#include "bifolio/core/error.hpp"

namespace bifolio::io {

using Path = std::filesystem::path;

inline std::string last_system_error() { return std::generic_category().message(errno); }

inline std::ifstream open_file(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) fail("cannot read ", path.string(), ": ", last_system_error());
  if (is_directory(path)) fail("cannot read ", path.string(), ": it is a folder");
  return file;
}

inline std::string read_file(const Path& path) {
  std::ifstream file = open_file(path);
  std::error_code error;
  const auto size = file_size(path, error);
  if (error) fail("cannot read ", path.string(), ": it is not a regular file");
  std::string bytes(size, '\0');
  if (!file.read(bytes.data(), std::ssize(bytes))) fail("cannot read all of ", path.string());
  return bytes;
}

/// Writes beside the target, and renames over it on commit(). Until then, and if anything fails,
/// the target stays as it was.
class AtomicFile {
 public:
  explicit AtomicFile(const Path& path) : name_(path.string()) {
    std::error_code error;
    target_ = weakly_canonical(path, error);  // Write through a link, and keep the link.
    if (error) fail_to_write(error.message());
    const auto old = status(target_, error);
    if (exists(old) && !is_regular_file(old)) fail_to_write("it is not a regular file");
    temporary_ = target_.parent_path() / concat(".bifolio-", std::random_device()(), ".tmp");
    file_.reset(std::fopen(temporary_.string().c_str(), "wbx"));
    if (!file_) fail_to_write(last_system_error());
    if (exists(old)) permissions(temporary_, old.permissions(), error);
  }

  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  ~AtomicFile() {
    file_.reset();
    std::error_code ignored;
    remove(temporary_, ignored);
  }

  void write(std::string_view bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) {
      fail_to_write(last_system_error());
    }
  }

  /// `later` does not wait for the disk. It suits many small files that can be made again.
  enum class Sync : bool { later, now };

  void commit([[maybe_unused]] Sync sync = Sync::now) {
    if (std::fflush(file_.get()) != 0) fail_to_write(last_system_error());
#if __has_include(<unistd.h>)
    if (sync == Sync::now && fsync(fileno(file_.get())) != 0) fail_to_write(last_system_error());
#endif
    file_.reset();
    std::error_code error;
    rename(temporary_, target_, error);
    if (error) fail_to_write(error.message());
  }

 private:
  struct Close {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };

  [[noreturn]] void fail_to_write(const std::string& reason) const {
    fail("cannot write ", name_, ": ", reason);
  }

  std::string name_;
  Path target_;
  Path temporary_;
  std::unique_ptr<std::FILE, Close> file_;
};

inline void write_file(const Path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace bifolio::io
