#include "support/input_file.hpp"

#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>

namespace bifolio::support {

namespace {

constexpr std::size_t block_size = std::size_t{1} << 16;

// zlib passes files that are not gzipped through unchanged.
class GzipBuffer : public std::streambuf {
 public:
  explicit GzipBuffer(const Path& path)  // The block is filled by reads.
      : file_(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"),
              gzclose) {
    if (!file_) fail("cannot read ", path.string(), ": ", io::last_system_error());
    if (is_directory(path)) fail("cannot read ", path.string(), ": it is a folder");
  }

 protected:
  int_type underflow() override {
    const int count = gzread(file_.get(), block_.data(), block_size);
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_ERRNO) fail(io::last_system_error());
    if (status != Z_OK) fail("the gzip data is ", status == Z_BUF_ERROR ? "cut short" : "damaged");
    setg(block_.data(), block_.data(), block_.data() + count);
    return count > 0 ? traits_type::to_int_type(block_[0]) : traits_type::eof();
  }

 private:
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::array<char, block_size> block_;
};

}  // namespace

InputFile::InputFile(const Path& path)
    : std::istream(nullptr), buffer_(std::make_unique<GzipBuffer>(path)) {
  rdbuf(buffer_.get());
  exceptions(badbit);  // Lets the buffer's errors through.
}

std::string read_all(std::istream& in, std::size_t limit) {
  std::string bytes;
  while (in.peek() != std::istream::traits_type::eof()) {
    const std::size_t have = bytes.size();
    bytes.resize(have + in.rdbuf()->in_avail());
    if (bytes.size() > limit) fail("the file is larger than the limit of ", limit >> 20, " MiB");
    in.read(&bytes[have], static_cast<std::streamsize>(bytes.size() - have));
  }
  return bytes;
}

std::string plain_name(const Path& path) {
  std::string name = path.filename().string();
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  return name;
}

}  // namespace bifolio::support
