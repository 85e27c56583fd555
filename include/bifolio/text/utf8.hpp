// Strict UTF-8: overlong forms, surrogates and cut characters are errors.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "bifolio/core/eigen.hpp"
#include "bifolio/core/error.hpp"

namespace bifolio::text {

struct Decoded {
  char32_t character = 0;
  int bytes = 0;  ///< 0 if the bytes are not UTF-8.
};

/// The character that starts at byte `at`, which is inside the text.
[[gnu::always_inline]] inline Decoded decode(std::string_view text, std::size_t at) {
  const char32_t lead = static_cast<unsigned char>(text[at]);
  if (lead < 0x80) return {lead, 1};
  const std::size_t left = text.size() - at;
  // Below 0x40 only for a continuation byte.
  const auto tail = [&](std::size_t i) {
    return static_cast<char32_t>(static_cast<unsigned char>(text[at + i]) ^ 0x80U);
  };
  if (lead >> 4 == 0xe && left >= 3) {
    const char32_t c = (lead & 0xf) << 12 | tail(1) << 6 | tail(2);
    if ((tail(1) | tail(2)) < 0x40 && c >= 0x800 && c >> 11 != 0x1b) return {c, 3};
  } else if (lead >> 5 == 0x6 && left >= 2) {
    if (tail(1) < 0x40 && lead >= 0xc2) return {(lead & 0x1f) << 6 | tail(1), 2};
  } else if (lead >> 3 == 0x1e && left >= 4) {
    const char32_t c = (lead & 0x7) << 18 | tail(1) << 12 | tail(2) << 6 | tail(3);
    if ((tail(1) | tail(2) | tail(3)) < 0x40 && c >= 0x10000 && c <= 0x10ffff) return {c, 4};
  }
  return {};
}

[[noreturn]] inline void fail_not_utf8(Index offset) {
  fail("the bytes at offset ", offset, " are not UTF-8");
}

/// The length of the longest start of `text` that is UTF-8.
inline std::size_t valid_length(std::string_view text) {
  std::size_t at = 0;
  while (at < text.size()) {
    std::uint64_t eight = ~0ULL;
    if (text.size() - at >= 8) std::memcpy(&eight, text.data() + at, 8);
    const int bytes = (eight & 0x8080808080808080) == 0 ? 8 : decode(text, at).bytes;
    if (bytes == 0) break;
    at += bytes;
  }
  return at;
}

/// `offset` is where `text` starts in its file.
inline void require_utf8(std::string_view text, Index offset = 0) {
  const std::size_t valid = valid_length(text);
  if (valid < text.size()) fail_not_utf8(offset + static_cast<Index>(valid));
}

template <class Visit>
void for_each_character(std::string_view text, const Visit& visit) {
  for (std::size_t at = 0; at < text.size();) {
    const Decoded next = decode(text, at);
    if (next.bytes == 0) fail_not_utf8(static_cast<Index>(at));
    visit(next.character);
    at += next.bytes;
  }
}

inline Index count_characters(std::string_view text) {
  Index count = 0;
  for (const char byte : text) count += (byte & 0xc0) != 0x80 ? 1 : 0;
  return count;
}

inline void append_utf8(std::string& text, char32_t c) {
  const int tails = int{c >= 0x80} + int{c >= 0x800} + int{c >= 0x10000};
  text += static_cast<char>(tails == 0 ? c : 0xff80U >> tails | c >> (6 * tails));
  for (int i = tails - 1; i >= 0; --i) text += static_cast<char>(0x80 | (c >> (6 * i) & 0x3f));
}

}  // namespace bifolio::text
