#include "support/numbers.hpp"

#include <algorithm>
#include <array>
#include <bifolio/core/checks.hpp>
#include <bifolio/text/characters.hpp>
#include <bifolio/text/lines.hpp>

namespace bifolio::support {

namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Groups after the first have three digits, or two as in India's 12,34,567.
bool is_grouped(std::string_view whole, std::string_view separators) {
  const std::size_t first = whole.find_first_of(separators);
  if (first == std::string_view::npos) return true;
  if (first == 0 || first > 3 || whole[0] == '0' ||
      whole.size() - whole.find_last_of(separators) != 4)
    return false;
  for (std::size_t at = first, next = 0;
       (next = whole.find_first_of(separators, at + 1)) != std::string_view::npos; at = next) {
    if (next - at != 4 && next - at != 3) return false;
  }
  return true;
}

}  // namespace

std::string plain_cell(std::string_view cell) {
  std::string plain;
  text::for_each_character(cell, [&](char32_t c) {
    if (c == U'−' || c == U'–' || c == U'—') c = '-';
    if (c == U'’') c = '\'';
    if (c != 0x200b && c != 0xfeff)
      text::append_utf8(
          plain, c >= 0x80 && text::kind_of(c) == text::Kind::space ? ' ' : text::fold_all(c));
  });
  return std::string(text::trim(plain));
}

bool is_missing(std::string_view cell) {
  if (!cell.empty() && is_digit(cell.back())) return false;
  constexpr std::array marks{"", "-", "na", "n/a", "#n/a", "nan", "null"};
  return std::ranges::count(marks, plain_cell(cell)) > 0;
}

std::optional<double> read_number(std::string_view cell, char decimal) {
  std::optional<double> value = decimal == '.' || cell.find('.') == std::string_view::npos
                                    ? text::parse_number<double>(cell)
                                    : std::nullopt;
  if (!value) {
    std::string plain = plain_cell(cell);
    if (plain.starts_with('\'')) plain.erase(0, 1);  // A spreadsheet's mark for "keep as text".
    if (plain.starts_with('+')) plain.erase(0, 1);
    const std::string_view separators = decimal == '.' ? ", '" : ". '";
    const std::size_t sign = plain.starts_with('-') ? 1 : 0;
    const std::size_t end = std::min({plain.find(decimal), plain.find('e'), plain.size()});
    if (!is_grouped(std::string_view(plain).substr(sign, end - sign), separators) ||
        plain.find_first_of(separators, end) != std::string::npos) {
      return std::nullopt;
    }
    std::erase_if(plain, [&](char c) { return separators.find(c) != std::string_view::npos; });
    std::ranges::replace(plain, ',', '.');
    value = text::parse_number<double>(plain);
  }
  return value && is_finite(*value) ? value : std::nullopt;
}

}  // namespace bifolio::support
