// Input that may be gzipped.
#pragma once

#include <bifolio/io/files.hpp>
#include <istream>
#include <memory>
#include <string>

namespace bifolio::support {

using io::Path;

/// A stream of a file's bytes, unpacked if it is gzipped. "-" is standard input. A damaged archive
/// makes reading throw; those messages do not name the file.
class InputFile : public std::istream {
 public:
  explicit InputFile(const Path& path);

 private:
  std::unique_ptr<std::streambuf> buffer_;
};

/// All of a stream. Throws if it has more than `limit` bytes.
std::string read_all(std::istream& in, std::size_t limit);

/// Loads `parse(bytes)` from a file that may be gzipped, and names the file in any error.
template <class Parse>
auto parse_file(const Path& path, std::size_t limit, const Parse& parse) {
  InputFile file(path);
  return with_context(path.string(), [&] { return parse(read_all(file, limit)); });
}

/// The file's name in lower case, without a final ".gz".
std::string plain_name(const Path& path);

}  // namespace bifolio::support
