// A file's bytes, mapped into memory where the system can, so that loading a model copies them
// once.
#pragma once

#include <string>
#include <string_view>

#if __has_include(<sys/mman.h>)
#include <fcntl.h>
#include <sys/mman.h>
#endif

#include "bifolio/io/files.hpp"

namespace bifolio::io {

class FileBytes {
 public:
  explicit FileBytes(const Path& path) {
#ifdef MAP_POPULATE
    if (const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK); file >= 0) {
      const auto size = static_cast<std::size_t>(lseek(file, 0, SEEK_END));
      void* const start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
      close(file);
      if (start != MAP_FAILED) mapped_ = {static_cast<const char*>(start), size};
    }
#endif
    if (mapped_.empty()) copy_ = read_file(path);  // This also reports why a file cannot be read.
  }

  FileBytes(const FileBytes&) = delete;
  FileBytes& operator=(const FileBytes&) = delete;

  ~FileBytes() {
#ifdef MAP_POPULATE
    if (!mapped_.empty()) munmap(const_cast<char*>(mapped_.data()), mapped_.size());
#endif
  }

  [[nodiscard]] std::string_view view() const { return mapped_.empty() ? copy_ : mapped_; }

 private:
  std::string_view mapped_;
  std::string copy_;
};

}  // namespace bifolio::io
