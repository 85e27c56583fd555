// CSV that a spreadsheet opens safely.
#pragma once

#include <charconv>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

namespace bifolio::support {

/// Whether a spreadsheet would run this text as a formula.
inline bool looks_like_formula(std::string_view text) {
  if (text.empty() || std::string_view("=+-@\t\r").find(text[0]) == std::string_view::npos)
    return false;
  const bool is_signed_number =
      (text[0] == '+' || text[0] == '-') &&
      text.find_first_not_of("0123456789.,eE+-", 1) == std::string_view::npos;
  if (!is_signed_number || text.size() == 1 || text[1] == '-') return true;
  std::string digits(text.substr(1));
  std::erase(digits, ',');  // Thousands separators and decimal commas.
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return error != std::errc() || end != digits.data() + digits.size();
}

inline void append_csv_cell(std::string& line, std::string_view text) {
  const bool quoted = text.find_first_of(",;\t\"\r\n") != std::string_view::npos;
  if (quoted) line += '"';
  if (looks_like_formula(text)) line += '\'';
  for (const char c : text) line.append(c == '"' ? 2 : 1, c);
  if (quoted) line += '"';
}

inline void print_csv_row(const std::vector<std::string>& cells, std::ostream& out = std::cout) {
  std::string line;
  for (const std::string& cell : cells) {
    if (&cell != cells.data()) line += ',';
    append_csv_cell(line, cell);
  }
  out << line << '\n';
}

}  // namespace bifolio::support
