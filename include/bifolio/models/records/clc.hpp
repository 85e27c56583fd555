// Codes of the Chinese Library Classification, as people type them.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "bifolio/text/characters.hpp"
#include "bifolio/text/lines.hpp"

namespace bifolio::models {

using ClcLevels = std::array<std::string, 4>;

/// The four levels of a cell's first code: "tp391.1-43; G254" gives TP, TP3, TP39 and TP391. The
/// top classes are the 22 letters and the 16 pairs under T. A short code repeats its deepest class.
inline std::optional<ClcLevels> parse_clc(std::string_view cell) {
  std::string code = text::fold_all(cell);
  text::plain_spaces(code);
  const auto is_letter = [&](std::size_t at) {
    return at < code.size() && code[at] >= 'a' && code[at] <= 'z';
  };
  const auto is_digit = [&](std::size_t at) {
    return at < code.size() && code[at] >= '0' && code[at] <= '9';
  };
  const auto is_one_of = [&](std::size_t at, std::string_view set) {
    return at < code.size() && set.find(code[at]) != std::string_view::npos;
  };

  // Brackets and a caption such as "中图分类号:" may come first.
  std::size_t at = code.starts_with("clc") ? 3 : 0;
  while (at < code.size() && !is_letter(at) && !is_digit(at)) ++at;
  const std::size_t start = at;
  if (!is_one_of(at++, "abcdefghijknopqrstuvxz")) return std::nullopt;
  if (code[start] == 't' && is_one_of(at, "bdefghjklmnpqsuv")) ++at;
  const std::size_t top_size = at - start;
  if (code[start] == 'd' && is_one_of(at, "f")) ++at;  // The second schedule of law, within D.

  std::string path = code.substr(start, at - start);
  if (is_letter(at) || (is_one_of(at, " /.") && is_letter(at + 1)))
    return std::nullopt;  // A word, or N/A.
  while (is_one_of(at, " ")) ++at;
  for (; is_digit(at); ++at) path += code[at];
  std::ranges::transform(path, path.begin(),
                         [](char c) { return c >= 'a' ? static_cast<char>(c - 32) : c; });

  ClcLevels levels;
  for (std::size_t level = 0; level < levels.size(); ++level)
    levels[level] = path.substr(0, top_size + level);
  return levels;
}

}  // namespace bifolio::models
