#include "support/value_columns.hpp"

#include <bifolio/core/checks.hpp>
#include <bifolio/text/lines.hpp>
#include <limits>

#include "support/dates.hpp"
#include "support/format.hpp"
#include "support/numbers.hpp"

namespace bifolio::support {

namespace {

constexpr double nothing = std::numeric_limits<double>::quiet_NaN();

const char* remedy(ValueColumns::Kind kind) {
  return kind == ValueColumns::Kind::date ? "--date-order dmy or mdy" : "--decimal point or comma";
}

}  // namespace

ValueColumns::ValueColumns(const TableReader& table, const std::vector<Column>& columns)
    : table_(table) {
  for (const Column& column : columns) columns_.push_back({column, table.places({column.name})[0]});
}

std::string ValueColumns::cell_text(const State& column, const RowBatch& batch, Index row) const {
  return concat(table_.name(), ": line ", batch.lines[row], ", column ", text::excerpt(column.name),
                ": ", text::excerpt(batch.rows[row][column.place]));
}

// Returns a row whose two readings differ, or −1.
Index ValueColumns::read_both_ways(State& column, const RowBatch& batch,
                                   Eigen::MatrixX2d& values) const {
  const std::string& chosen =
      column.kind == Kind::date ? table_.options().date_order : table_.options().decimal;
  if (!chosen.empty()) column.reading = chosen == "comma" || chosen == "dmy" ? 1 : 0;
  Index doubtful = -1;
  for (Index n = 0; n < values.rows(); ++n) {
    const std::string& cell = batch.rows[n][column.place];
    const auto read = [&](int way) {
      return (column.kind == Kind::date ? read_date(cell, way == 1)
                                        : read_number(cell, way == 1 ? ',' : '.'))
          .value_or(nothing);
    };
    const int usual = std::max(column.reading, 0);
    values(n, usual) = read(usual);
    if (column.reading >= 0 && is_finite(values(n, usual))) continue;
    values(n, 1 - usual) = read(1 - usual);
    const bool first = is_finite(values(n, 0));
    const bool second = is_finite(values(n, 1));
    if (first && second && values(n, 0) != values(n, 1) && doubtful < 0) doubtful = n;
    if (first == second || !chosen.empty()) continue;
    if (column.reading >= 0)
      fail(cell_text(column, batch, n),
           " is not written like the cells above it; make them alike, or pass ",
           remedy(column.kind));
    column.reading = second ? 1 : 0;
  }
  return doubtful;
}

// For a column whose every cell has both readings.
int ValueColumns::settle(const State& column, const RowBatch& batch, Index doubtful_row) const {
  if (column.kind != Kind::date) {
    const bool has_comma = batch.rows[doubtful_row][column.place].find(',') != std::string::npos;
    if (table_.separator() == ',' || (table_.separator() == '\t' && !has_comma)) return 0;
    if (table_.separator() == ';' && has_comma) return 1;
  }
  for (const State& other : columns_) {
    if (other.reading >= 0 && (other.kind == Kind::date) == (column.kind == Kind::date))
      return other.reading;
  }
  fail(cell_text(column, batch, doubtful_row), " can be read in two ways; pass ",
       remedy(column.kind));
}

void ValueColumns::count_unreadable(State& column, const RowBatch& batch,
                                    const Eigen::VectorXd& values) const {
  for (Index n = 0; n < values.size(); ++n) {
    const bool readable = is_finite(values[n]);
    if (!readable && is_missing(batch.rows[n][column.place])) continue;
    ++column.filled;
    if (readable || column.unreadable++ > 0) continue;
    column.first_unreadable = cell_text(column, batch, n) +
                              (column.kind == Kind::date ? " is not a date" : " is not a number");
    if (column.kind == Kind::required_number)
      fail(column.first_unreadable, "; correct it or leave it empty");
  }
  if (5 * column.unreadable > column.filled) {
    fail(column.first_unreadable, ", like ", column.unreadable, " of the column's ", column.filled,
         " cells; is it the right column?");
  }
}

Matrix<double> ValueColumns::read(const RowBatch& batch) {
  const Index rows = std::ssize(batch.rows);
  std::vector<Eigen::MatrixX2d> readings(columns_.size(), Eigen::MatrixX2d(rows, 2));
  std::vector<Index> doubtful;
  for (std::size_t c = 0; c < columns_.size(); ++c)
    doubtful.push_back(read_both_ways(columns_[c], batch, readings[c]));
  Matrix<double> values(rows, std::ssize(columns_));
  for (Index c = 0; c < values.cols(); ++c) {
    State& column = columns_[c];
    if (column.reading < 0 && doubtful[c] >= 0) column.reading = settle(column, batch, doubtful[c]);
    values.col(c) = readings[c].col(std::max(column.reading, 0));
    count_unreadable(column, batch, values.col(c));
  }
  return values;
}

std::vector<std::string> ValueColumns::notes() const {
  std::vector<std::string> sentences;
  for (const State& column : columns_) {
    if (column.unreadable > 0)
      sentences.push_back(concat(column.first_unreadable, "; such cells count as missing (",
                                 grouped(column.unreadable), " in all)"));
  }
  return sentences;
}

}  // namespace bifolio::support
