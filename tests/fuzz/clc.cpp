#include <bifolio/models/records/clc.hpp>

#include "fuzz.hpp"

void parse(std::string_view bytes) {
  const auto levels = bifolio::models::parse_clc(bytes);
  if (levels && bifolio::models::parse_clc(levels->back()) != levels) std::abort();
}
