// A fuzz target gives arbitrary bytes to a parser. Throwing our Error is the only way that it may
// fail.
#pragma once

#include <bifolio/core/error.hpp>
#include <cstdint>
#include <string_view>

void parse(std::string_view bytes);

// NOLINTNEXTLINE(readability-identifier-naming,misc-definitions-in-headers)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    parse({reinterpret_cast<const char*>(data), size});
  } catch (const bifolio::Error&) {  // NOLINT(bugprone-empty-catch)
  }
  return 0;
}
