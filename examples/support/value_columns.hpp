// Columns of numbers or dates. Some cells have two readings, such as 1,234 or 01/02/2024, so a
// column is read as a whole: a cell with only one reading settles it for the others.
#pragma once

#include <string>
#include <vector>

#include "support/table_reader.hpp"

namespace bifolio::support {

class ValueColumns {
 public:
  enum class Kind : std::uint8_t {
    required_number,  ///< Text that is not a number is an error.
    number,           ///< A few such cells count as missing, and are reported.
    date,
  };

  struct Column {
    std::string name;
    Kind kind;
  };

  ValueColumns(const TableReader& table, const std::vector<Column>& columns);

  /// One column of values for each, with NaN where a value is missing. What one batch of rows
  /// settles holds for the later ones.
  Matrix<double> read(const RowBatch& batch);

  /// A sentence for each column that had cells which could not be read.
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  // Readings are numbered: 0 is a decimal point or month first, 1 a decimal comma or day first.
  struct State : Column {
    Index place = 0;
    int reading = -1;
    Index filled = 0;
    Index unreadable = 0;
    std::string first_unreadable{};
  };

  [[nodiscard]] std::string cell_text(const State& column, const RowBatch& batch, Index row) const;
  Index read_both_ways(State& column, const RowBatch& batch, Eigen::MatrixX2d& values) const;
  [[nodiscard]] int settle(const State& column, const RowBatch& batch, Index doubtful_row) const;
  void count_unreadable(State& column, const RowBatch& batch, const Eigen::VectorXd& values) const;

  const TableReader& table_;
  std::vector<State> columns_;
};

}  // namespace bifolio::support
