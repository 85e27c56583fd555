// CSV that a spreadsheet opens safely.
#pragma once

#include <algorithm>
#include <bifolio/core/parallel.hpp>
#include <charconv>
#include <iostream>
#include <string>
#include <string_view>
#include <utility>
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
  const bool quoted = std::ranges::any_of(
      text, [](char c) { return c == ',' || c == ';' || c == '"' || (c >= '\t' && c <= '\r'); });
  if (quoted) line += '"';
  if (looks_like_formula(text)) line += '\'';
  for (std::size_t quote = 0; (quote = text.find('"')) != std::string_view::npos;
       text.remove_prefix(quote + 1)) {
    (line += text.substr(0, quote + 1)) += '"';
  }
  line += text;
  if (quoted) line += '"';
}

inline void append_csv_row(std::string& text, const std::vector<std::string>& cells) {
  for (const std::string& cell : cells) {
    if (&cell != cells.data()) text += ',';
    append_csv_cell(text, cell);
  }
  text += '\n';
}

inline void print_csv_row(const std::vector<std::string>& cells, std::ostream& out = std::cout) {
  std::string line;
  append_csv_row(line, cells);
  out << line;
}

/// Prints a table's rows again, with more columns. Nothing is printed before the first rows are
/// ready.
class CsvOutput {
 public:
  /// An input column that has an added column's name gets the prefix "input_".
  CsvOutput(std::vector<std::string> header, const std::vector<std::string>& added) {
    for (std::string& name : header) {
      if (std::ranges::count(added, name) > 0) name.insert(0, "input_");
    }
    header.insert(header.end(), added.begin(), added.end());
    append_csv_row(unprinted_header_, header);
  }

  /// complete(n) adds the new cells to rows[n]. It is called on all threads.
  template <class Complete>
  void print(const std::vector<std::vector<std::string>>& rows, int threads,
             const Complete& complete) {
    finish();
    const auto format = [&](Range part) {
      std::string text;
      for (Index n = part.begin; n < part.end; ++n) {
        complete(n);
        append_csv_row(text, rows[n]);
      }
      return text;
    };
    parallel_in_order(std::ssize(rows), 512, resolve_threads(threads), format,
                      [](const std::string& text) { std::cout << text; });
  }

  void finish() { std::cout << std::exchange(unprinted_header_, {}); }

 private:
  std::string unprinted_header_;
};

}  // namespace bifolio::support
