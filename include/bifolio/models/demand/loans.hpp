// The targets of a demand model, and how well they are predicted.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "bifolio/models/confusion.hpp"
#include "bifolio/models/demand/number_scale.hpp"

namespace bifolio::models {

/// Loans per year, from totals since acquisition.
struct YearlyRate {
  double rate;
  double weight;  ///< Less than 1 for a title held under a year, whose rate is mostly chance.
};

/// Dates are in days. A title counts as held for at least a month.
inline YearlyRate yearly_rate(double total, double acquired, double as_of) {
  const double years = std::max((as_of - acquired) / 365.25, 1.0 / 12);
  return {total / years, std::min(years, 1.0)};
}

struct Forecast {
  double loans;
  double low;  ///< The ends of a 90% interval.
  double high;

  /// Enough that no copy is lent more than `loans_per_copy` times, and at least one.
  [[nodiscard]] Index copies(double loans_per_copy) const {
    require_positive("loans_per_copy", loans_per_copy);
    return static_cast<Index>(std::clamp(std::ceil(loans / loans_per_copy), 1.0, 1e15));
  }
};

/// The fewest loans of a title in the top 5%.
inline double much_borrowed_from(std::span<const double> loans) {
  std::vector<double> sorted(loans.begin(), loans.end());
  std::ranges::sort(sorted);
  return quantile(sorted, 0.95);
}

struct DemandScores {
  Index titles = 0;
  double r2 = 0;  ///< 0 if all titles have the same loans.
  double rmse = 0;
  double mae = 0;
  double mean_rmse = 0;     ///< Of always answering the mean of these titles.
  double coverage = 0;      ///< The share inside their intervals.
  double popular_rmse = 0;  ///< On the top 5% by true loans.
  double popular_bias = 0;  ///< Their mean prediction less their mean loans.

  static DemandScores of(std::span<const Forecast> forecasts, std::span<const double> loans) {
    require(loans.size() == forecasts.size() && !loans.empty(), "the number of targets",
            loans.size(), "be ", forecasts.size(), ", and above 0");
    const Eigen::Map<const Eigen::ArrayXd> actual(loans.data(), std::ssize(loans));
    Eigen::ArrayXd errors(actual.size());
    Index inside = 0;
    for (Index n = 0; n < actual.size(); ++n) {
      errors[n] = forecasts[n].loans - actual[n];
      inside += forecasts[n].low <= actual[n] && actual[n] <= forecasts[n].high ? 1 : 0;
    }
    const Eigen::ArrayXd popular = (actual >= much_borrowed_from(loans)).cast<double>();
    const double variance = (actual - actual.mean()).square().mean();
    return {actual.size(),
            variance > 0 ? 1 - errors.square().mean() / variance : 0,
            std::sqrt(errors.square().mean()),
            errors.abs().mean(),
            std::sqrt(variance),
            share(inside, actual.size()),
            std::sqrt((popular * errors.square()).sum() / popular.sum()),
            (popular * errors).sum() / popular.sum()};
  }
};

}  // namespace bifolio::models
