// Trains a forecast of loans in one call. See docs/forecasting-demand.md.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "bifolio/core/prebuilt.hpp"
#include "bifolio/models/demand_model.hpp"
#include "bifolio/models/preset.hpp"
#include "bifolio/rbf/fit.hpp"

namespace bifolio::models {

struct DemandOptions {
  Preset preset = Preset::best;
  std::span<const double> weights{};  ///< One per title, or none for all 1.
  /// How much more the top 5% of titles count. 0 takes the most, up to 4, that adds under 1% to the
  /// squared error on validation titles. The paper preset leaves them as they are.
  double popular_weight = 0;
  DemandColumns columns{};
  std::uint64_t seed = 0;
  int threads = 0;                                  ///< 0 for all. It does not change the result.
  std::function<bool(Index trials)> on_progress{};  ///< As in rbf::Options.
};

struct TrainedDemandModel {
  DemandModel model;
  rbf::Summary summary;     ///< With the paper preset, its errors are for targets scaled to 0 … 1.
  Index contradictory = 0;  ///< Training rows that the paper preset removed.
  double popular_weight = 1;
  /// Titles that were held back, and their forecasts from a network that had not seen them: the
  /// validation quarter by default, and the test quarter with the paper preset.
  std::vector<double> held_back_loans{};
  std::vector<Forecast> held_back_forecasts{};
};

namespace detail {

class DemandTrainer {
 public:
  DemandTrainer(const Titles& titles, std::span<const double> loans, const DemandOptions& options)
      : titles_(titles), loans_(loans), options_(options), order_(titles.rows()) {
    require(loans.size() == order_.size(), "the number of targets", loans.size(), "be ",
            order_.size(), ", one per title");
    require_at_least("the number of rows with a target", std::ssize(loans), 20);
    require(options.weights.empty() || options.weights.size() == loans.size(),
            "the number of weights", options.weights.size(), "be ", loans.size());
    for (const double& weight : options.weights) require_positive("a weight", weight);
    if (!all_finite(loans.data(), std::ssize(loans))) fail("every target must be finite");
    require_non_negative("popular_weight", options.popular_weight);
    floor_ = std::ranges::min(loans) >= 0 ? 0 : std::numeric_limits<double>::lowest();
    std::iota(order_.begin(), order_.end(), 0);
    Random(options.seed).shuffle(order_);
  }

  // Settings and the interval come from three quarters against the fourth. All titles then train
  // the final model.
  [[nodiscard]] TrainedDemandModel train_default() const {
    const Part training = part(0, 3);
    const Part validation = part(3, 4);
    const auto [encoder, inputs] =
        TitleEncoder::fit(titles_, training.rows, training.loans, training.weights, false);
    const Matrix<double> validation_inputs = encoder.encode(titles_, validation.rows);
    const auto fitted = rbf::fit(
        inputs, training.loans,
        {.centres = rbf::Centres::k_means,
         .weights = training.weights,
         .validation = rbf::Samples{validation_inputs, validation.loans, validation.weights},
         .seed = options_.seed,
         .threads = options_.threads,
         .on_progress = options_.on_progress});
    const auto refit = [&](const Matrix<double>& x, const Part& rows, double popular_weight) {
      const double popular = much_borrowed_from({rows.loans.data(), rows.rows.size()});
      const Eigen::VectorXd weights =
          (rows.loans.array() >= popular).select(popular_weight * rows.weights, rows.weights);
      return rbf::detail::refit(fitted.network.units(), {x, rows.loans, weights},
                                fitted.summary.chosen.ridge, options_.threads)
          .network;
    };
    const auto error_of = [&](const rbf::Network<double>& net) {
      return validation.weights.dot(
          (net.predict(validation_inputs, options_.threads).col(0) - validation.loans).cwiseAbs2());
    };
    double popular_weight = options_.popular_weight;
    for (const double candidate : {4.0, 3.0, 2.0, 1.6, 1.3, 1.0}) {
      if (popular_weight > 0) break;
      if (candidate == 1 ||
          error_of(refit(inputs, training, candidate)) < 1.01 * error_of(fitted.network))
        popular_weight = candidate;
    }

    const DemandModel first =
        calibrated(encoder, refit(inputs, training, popular_weight), validation);
    const Part all = part(0, 4);
    auto [final_encoder, final_inputs] =
        TitleEncoder::fit(titles_, all.rows, all.loans, all.weights, false, &encoder);
    DemandModel model({std::move(final_encoder), refit(final_inputs, all, popular_weight),
                       first.parts().interval, floor_, options_.columns});
    return {std::move(model),
            fitted.summary,
            0,
            popular_weight,
            {validation.loans.begin(), validation.loans.end()},
            first.predict(titles_, validation.rows, options_.threads)};
  }

  // Chou and Wang: half trains, a quarter chooses among six spreads, and a quarter tests.
  [[nodiscard]] TrainedDemandModel train_as_paper() const {
    const Part training = part(0, 2);
    const Part validation = part(2, 3);
    const Part test = part(3, 4);
    const auto [encoder, inputs] =
        TitleEncoder::fit(titles_, training.rows, training.loans, training.weights, true);
    const std::vector<Index> kept = consistent_rows(inputs, training.loans);
    require(kept.size() >= 2, "the number of training rows left without contradictions",
            kept.size(),
            "be at least 2; add a column that tells titles apart, or use the default preset");

    const double low = training.loans.minCoeff();
    const double range = std::max(training.loans.maxCoeff() - low, 1e-300);
    const Matrix<double> x = inputs(kept, Eigen::seqN(0, inputs.cols()));
    const Eigen::VectorXd y = (training.loans(kept).array() - low) / range;
    const Matrix<double> validation_x = encoder.encode(titles_, validation.rows);
    const Eigen::VectorXd validation_y =
        (validation.loans.array() - low) / (range > 1e-300 ? range : 1);
    const auto fitted = rbf::fit(x, y,
                                 {.spreads = {1, 3, 6, 9, 14, 20},
                                  .max_units = 400,
                                  .goal = 0.001,
                                  .validation = rbf::Samples{validation_x, validation_y},
                                  .seed = options_.seed,
                                  .threads = options_.threads,
                                  .on_progress = options_.on_progress});
    const rbf::Network<double>& net = fitted.network;
    DemandModel model =
        calibrated(encoder, {net.units(), range * net.weights(), range * net.bias().array() + low},
                   validation);
    std::vector<Forecast> forecasts = model.predict(titles_, test.rows, options_.threads);
    return {std::move(model),
            fitted.summary,
            inputs.rows() - std::ssize(kept),
            1,
            {test.loans.begin(), test.loans.end()},
            std::move(forecasts)};
  }

 private:
  struct Part {
    std::span<const Index> rows;
    Eigen::VectorXd loans;
    Eigen::VectorXd weights;
  };

  // Quarters first … last − 1 of the shuffled titles.
  [[nodiscard]] Part part(Index first, Index last) const {
    const Range range{split(std::ssize(order_), 4, first).begin,
                      split(std::ssize(order_), 4, last - 1).end};
    Part result{std::span(order_).subspan(range.begin, range.size()), Eigen::VectorXd(range.size()),
                Eigen::VectorXd(range.size())};
    for (Index n = 0; n < range.size(); ++n) {
      result.loans[n] = loans_[result.rows[n]];
      result.weights[n] = options_.weights.empty() ? 1 : options_.weights[result.rows[n]];
    }
    return result;
  }

  [[nodiscard]] DemandModel calibrated(const TitleEncoder& encoder, const rbf::Network<double>& net,
                                       const Part& validation) const {
    const Eigen::VectorXd said =
        net.predict(encoder.encode(titles_, validation.rows), options_.threads).cwiseMax(floor_);
    return DemandModel(
        {encoder, net, Interval::fit(said, validation.loans, floor_), floor_, options_.columns});
  }

  // The rows whose inputs never come with another target.
  static std::vector<Index> consistent_rows(const Matrix<double>& inputs,
                                            const Eigen::VectorXd& targets) {
    const auto key = [&](Index n) {
      return std::vector(inputs.row(n).begin(), inputs.row(n).end());
    };
    std::map<std::vector<double>, std::pair<double, bool>> seen;
    for (Index n = 0; n < inputs.rows(); ++n) {
      auto& [target, consistent] = seen.try_emplace(key(n), targets[n], true).first->second;
      consistent = consistent && target == targets[n];
    }
    std::vector<Index> kept;
    for (Index n = 0; n < inputs.rows(); ++n) {
      if (seen[key(n)].second) kept.push_back(n);
    }
    return kept;
  }

  const Titles& titles_;
  std::span<const double> loans_;
  const DemandOptions& options_;
  std::vector<Index> order_;
  double floor_ = 0;
};

}  // namespace detail

/// `loans` has a target for each title. For totals since acquisition, see yearly_rate.
BIFOLIO_PREBUILDABLE
TrainedDemandModel train_demand_model(const Titles& titles, std::span<const double> loans,
                                      const DemandOptions& options = {}) {
  const detail::DemandTrainer trainer(titles, loans, options);
  return options.preset == Preset::paper ? trainer.train_as_paper() : trainer.train_default();
}

BIFOLIO_PREBUILD(TrainedDemandModel train_demand_model<>(const Titles&, std::span<const double>,
                                                         const DemandOptions&));

}  // namespace bifolio::models
