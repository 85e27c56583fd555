// A trained forecast of how often a title will be borrowed. To train one, see
// train_demand_model.hpp.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bifolio/models/demand/interval.hpp"
#include "bifolio/models/demand/loans.hpp"
#include "bifolio/models/demand/title_encoder.hpp"
#include "bifolio/rbf/network.hpp"

namespace bifolio::models {

/// Where a table keeps each kind of column. It is saved with the model, for programs that read
/// tables.
struct DemandColumns {
  std::string target{};
  std::vector<std::string> categories{};
  std::vector<std::string> classes{};
  std::vector<std::string> numbers{};
  std::vector<std::string> dates{};
  std::string since{};  ///< Acquisition dates, if the targets are totals to be made yearly rates.
  double as_of = 0;     ///< The day when those totals were taken.
};

class DemandModel {
 public:
  struct Parts {
    TitleEncoder encoder;
    rbf::Network<double> network;
    Interval interval;
    double floor;  ///< 0, unless training had negative targets.
    DemandColumns columns{};
  };

  explicit DemandModel(Parts parts) : parts_(std::move(parts)) {
    parts_.encoder.check();
    parts_.interval.below.check();
    parts_.interval.above.check();
    if (parts_.network.inputs() != parts_.encoder.inputs() || parts_.network.outputs() != 1)
      fail("the network does not fit the encoding");
  }

  [[nodiscard]] const Parts& parts() const { return parts_; }

  /// Thread-safe.
  [[nodiscard]] std::vector<Forecast> predict(const Titles& titles, int threads = 0) const {
    std::vector<Index> rows(titles.rows());
    std::iota(rows.begin(), rows.end(), 0);
    return predict(titles, rows, threads);
  }

  /// For some of the rows.
  [[nodiscard]] std::vector<Forecast> predict(const Titles& titles, std::span<const Index> rows,
                                              int threads = 0) const {
    std::vector<Forecast> forecasts(rows.size());
    const Index blocks = ceil_div(std::ssize(rows), 256);
    parallel_for(blocks, resolve_threads(threads), [&](Index block, int) {
      const Range part = split(std::ssize(rows), blocks, block);
      const Matrix<double> said = parts_.network.predict(
          parts_.encoder.encode(titles, rows.subspan(part.begin, part.size())), 1);
      for (Index n = 0; n < part.size(); ++n) {
        const double loans = std::max(said(n), parts_.floor);
        forecasts[part.begin + n] = {loans,
                                     std::max(loans + parts_.interval.below(loans), parts_.floor),
                                     loans + parts_.interval.above(loans)};
      }
    });
    return forecasts;
  }

  [[nodiscard]] DemandScores evaluate(const Titles& titles, std::span<const double> loans,
                                      int threads = 0) const {
    return DemandScores::of(predict(titles, threads), loans);
  }

 private:
  Parts parts_;
};

}  // namespace bifolio::models
