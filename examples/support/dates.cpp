#include "support/dates.hpp"

#include <algorithm>
#include <bifolio/text/lines.hpp>
#include <chrono>
#include <vector>

#include "support/numbers.hpp"

namespace bifolio::support {

namespace {

struct Parts {
  std::vector<std::string_view> numbers;
  int named_month = 0;
};

Parts split_date(std::string_view text) {
  constexpr std::string_view months = "janfebmaraprmayjunjulaugsepoctnovdec";
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  Parts parts;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t start = at++;
    while (at < text.size() &&
           (is_digit(text[start]) ? is_digit(text[at])
                                  : is_letter(text[start]) && is_letter(text[at])))
      ++at;
    const std::string_view word = text.substr(start, at - start);
    if (is_digit(word[0])) {
      if (text.substr(at).starts_with(':')) break;  // The hour.
      parts.numbers.push_back(word);
    } else if (const std::size_t place = months.find(word.substr(0, 3));
               word.size() >= 3 && place < months.size() && place % 3 == 0) {
      parts.named_month = static_cast<int>(place / 3 + 1);
    }
  }
  return parts;
}

int number_of(std::string_view digits) { return text::parse_number<int>(digits).value_or(0); }

std::optional<double> days_of(std::string_view year_digits, int month, int day) {
  int year = number_of(year_digits);
  if (year_digits.size() == 2) year += year < 69 ? 2000 : 1900;
  if (year < 1000 || year > 2999 || month > 12 || day > 31) return std::nullopt;
  const auto date = std::chrono::year(year) / month / day;
  if (!date.ok()) return std::nullopt;
  return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
}

}  // namespace

std::optional<double> read_date(std::string_view cell, bool day_first) {
  const std::string text = plain_cell(cell);
  const auto [n, month] = split_date(text);
  if (n.empty()) return std::nullopt;
  const bool year_first = n[0].size() == 4 || text.find("年") != std::string::npos ||
                          text.find("년") != std::string::npos;
  if (month > 0) {
    if (n.size() == 1) return days_of(n[0], month, 1);
    return days_of(n[year_first ? 0 : 1], month, number_of(n[year_first ? 1 : 0]));
  }
  if (n[0].size() == 8 || n[0].size() == 14)
    return days_of(n[0].substr(0, 4), number_of(n[0].substr(4, 2)), number_of(n[0].substr(6, 2)));
  if (n[0].size() == 5)
    return number_of(n[0]) - 25'569;  // Spreadsheets count from 30 December 1899.
  if (year_first)
    return days_of(n[0], n.size() > 1 ? number_of(n[1]) : 1, n.size() > 2 ? number_of(n[2]) : 1);
  if (n.size() == 2 && n[1].size() == 4) return days_of(n[1], number_of(n[0]), 1);
  if (n.size() < 3) return std::nullopt;
  const bool dotted =
      n[0].data()[n[0].size()] == '.';  // NOLINT(*-subscript-expr): the byte behind it.
  const std::size_t day = day_first || dotted ? 0 : 1;
  return days_of(n[2], number_of(n[1 - day]), number_of(n[day]));
}

std::string date_text(double days) {
  const std::chrono::year_month_day date(
      std::chrono::sys_days(std::chrono::days(static_cast<int>(days))));
  const auto two_digits = [](unsigned value) { return concat(value < 10 ? "0" : "", value); };
  return concat(static_cast<int>(date.year()), "-", two_digits(static_cast<unsigned>(date.month())),
                "-", two_digits(static_cast<unsigned>(date.day())));
}

}  // namespace bifolio::support
