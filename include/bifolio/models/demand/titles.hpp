// What is known of some titles, one row each.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bifolio/models/text_table.hpp"
#include "bifolio/text/characters.hpp"

namespace bifolio::models {

/// Marks a missing number or date.
inline constexpr double missing = std::numeric_limits<double>::quiet_NaN();

/// Any kind may have no columns. Empty text is a category of its own.
struct Titles {
  TextTable categories{};  ///< Such as the publisher.
  TextTable classes{};     ///< Class numbers, whose leading characters name broader classes.
  Matrix<double> numbers{};
  Matrix<double> dates{};  ///< In days since 1970.

  [[nodiscard]] std::array<Index, 4> columns() const {
    return {categories.columns(), classes.columns(), numbers.cols(), dates.cols()};
  }

  /// Throws unless all kinds that have columns have as many rows.
  [[nodiscard]] Index rows() const {
    const std::array counts{categories.rows(), classes.rows(), numbers.rows(), dates.rows()};
    Index count = -1;
    for (int kind = 0; kind < 4; ++kind) {
      if (columns()[kind] == 0) continue;
      require(count < 0 || counts[kind] == count, "the number of rows", counts[kind], "be ", count,
              " for every kind of column");
      count = counts[kind];
    }
    if (count < 0) fail("the titles have no columns");
    return count;
  }
};

/// Spellings that differ only in case, width or spacing are one category.
inline std::string category_key(std::string_view cell) {
  std::string key = text::fold_all(cell);
  text::plain_spaces(key);
  std::erase_if(key, text::is_ascii_space);
  return key;
}

/// How many digits a class number has before any dot, or 0 if it is not a plain decimal number.
inline std::size_t whole_digits(std::string_view key) {
  return key.find_first_not_of("0123456789.,") != std::string_view::npos
             ? 0
             : std::min(key.find_first_of(".,"), key.size());
}

/// Whether most class numbers are like Dewey's, with three digits before the dot.
inline bool has_three_digit_classes(const TextTable& classes, Index column) {
  Index balance = 0;
  for (Index row = 0; row < classes.rows(); ++row) {
    if (const std::size_t digits = whole_digits(category_key(classes(row, column))); digits > 0)
      balance += digits == 3 ? 1 : -1;
  }
  return balance > 0;
}

/// A class number without its dots. Among three-digit classes, "31.5" is "031.5" after a
/// spreadsheet dropped the zero, and "813.60" is "813.6".
inline std::string class_key(std::string_view cell, bool three_digits) {
  std::string key = category_key(cell);
  if (const std::size_t digits = whole_digits(key); three_digits && digits > 0) {
    while (key.size() > digits && key.back() == '0') key.pop_back();
    key.insert(0, 3 - std::min<std::size_t>(digits, 3), '0');
  }
  std::erase_if(key, [](char c) { return c == '.' || c == ','; });
  return key;
}

}  // namespace bifolio::models
