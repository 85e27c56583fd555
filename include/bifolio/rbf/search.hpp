// Chooses the size, spread and ridge on validation data. One clustering serves all the spreads of a
// size, and one pass over the samples all the ridges of a spread.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <vector>

#include "bifolio/rbf/centres.hpp"
#include "bifolio/rbf/stable_solver.hpp"

namespace bifolio::rbf::detail {

class Search {
 public:
  Search(const Samples& training, const Samples& validation, const Options& options)
      : training_(training),
        validation_(validation),
        options_(options),
        threads_(resolve_threads(options.threads)) {
    for (Index n = 0; n < training.size(); ++n) total_weight_ += training.weight(n);
  }

  /// Tries each size in turn, and returns all trials so far.
  /// Without given spreads, it walks up or down from the last size's best.
  std::vector<Trial> run(const InputScaling<double>& scaling, const std::vector<Index>& sizes) {
    double spread = 0;
    for (Index step = 0; step < std::ssize(sizes) && going_; ++step) {
      const Placement placement(training_, scaling, sizes[step], options_);
      for (const double given : options_.spreads) attempt(placement, step, given);
      if (!options_.spreads.empty()) continue;
      if (spread == 0) spread = placement.usual_spread();
      spread = walk(placement, step, spread);
    }
    return trials_;
  }

 private:
  double walk(const Placement& placement, Index step, double start) {
    std::map<int, double> errors;
    const auto spread_at = [&](int place) { return start * std::pow(1.5, place); };
    const auto error_at = [&](int place) {
      if (!errors.contains(place)) errors[place] = attempt(placement, step, spread_at(place));
      return errors[place];
    };
    int best = 0;
    for (const int direction : {-1, 1}) {
      while (std::abs(best) < 10 && error_at(best) > 1.0002 * error_at(best + direction))
        best += direction;
    }
    return spread_at(best);
  }

  // Records the best ridge for this spread, and returns its validation error.
  double attempt(const Placement& placement, Index step, double spread) {
    if (!going_) return std::numeric_limits<double>::max();
    const GaussianUnits<double> units = placement.units(spread, threads_);
    const auto [ridges, solutions] = solve({units, training_});
    const Index outputs = training_.targets.columns();
    Matrix<double> weights(units.size() + 1, std::ssize(solutions) * outputs);
    for (Index s = 0; s < std::ssize(solutions); ++s)
      weights.middleCols(s * outputs, outputs) = solutions[s].weights;

    const Eigen::VectorXd errors = validation_errors(make_network<double>(units, weights));
    Index best = 0;
    errors.minCoeff(&best);
    trials_.push_back({placement.kind(), step, units.size(), placement.radius(), spread,
                       ridges[best],
                       solutions[best].squared_error / total_weight_ / static_cast<double>(outputs),
                       errors[best]});
    going_ = !options_.on_progress || options_.on_progress(std::ssize(trials_));
    return errors[best];
  }

  [[nodiscard]] std::pair<std::vector<double>, std::vector<Solution>> solve(
      const Design& design) const {
    if (options_.ridge)
      return {{*options_.ridge}, {solve_least_squares(design, *options_.ridge, threads_)}};
    const NormalEquations equations(design, threads_);
    const auto ridge_at = [&](Index i) {
      return total_weight_ * std::pow(0.2, static_cast<double>(i + 1));
    };
    std::vector<std::optional<Solution>> tried(14);
    parallel_for(std::ssize(tried), threads_,
                 [&](Index i, int) { tried[i] = equations.solve(ridge_at(i), 1e-12); });
    std::pair<std::vector<double>, std::vector<Solution>> found;
    for (Index i = 0; std::optional<Solution>& solution : tried) {
      if (const double ridge = ridge_at(i++); solution) {
        found.first.push_back(ridge);
        found.second.push_back(*std::move(solution));
      }
    }
    if (found.first.empty()) fail("the targets or weights are too large to fit");
    return found;
  }

  // `net` has the outputs of several solutions side by side.
  [[nodiscard]] Eigen::VectorXd validation_errors(const Network<double>& net) const {
    const Index outputs = training_.targets.columns();
    Eigen::VectorXd sums = Eigen::VectorXd::Zero(net.outputs() / outputs);
    Eigen::RowVectorXd target(outputs);
    double weight = 0;
    for (Index first = 0; first < validation_.size(); first += 8192) {
      const Matrix<double> said = net.predict(
          validation_.inputs.slice({first, std::min(first + 8192, validation_.size())}), threads_);
      for (Index n = 0; n < said.rows(); ++n) {
        validation_.targets.copy_row(first + n, target.data());
        const ConstMatrixView<double> by_solution(said.row(n).data(), sums.size(), outputs);
        sums += validation_.weight(first + n) *
                (by_solution.rowwise() - target).rowwise().squaredNorm();
        weight += validation_.weight(first + n);
      }
    }
    return sums / std::max(weight * static_cast<double>(outputs), 1e-300);
  }

  const Samples& training_;
  const Samples& validation_;
  const Options& options_;
  int threads_;
  double total_weight_ = 0;
  std::vector<Trial> trials_;
  bool going_ = true;
};

}  // namespace bifolio::rbf::detail
