#include <bifolio/io/idx.hpp>
#include <sstream>

#include "fuzz.hpp"

void parse(std::string_view bytes) {
  std::istringstream in{std::string(bytes)};
  const auto array = bifolio::io::read_idx(in);
  if (std::ssize(array.values) != array.samples * array.shape.size()) std::abort();
}
