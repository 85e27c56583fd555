// Joins the signals that the two paths give for each candidate class into calibrated probabilities:
//
//   p[c] = exp(θ · signals[c]) / Σ exp(θ · signals)
//
// The few weights θ are fitted by Newton's method, on records that the paths were not trained on.
#pragma once

#include <Eigen/Cholesky>
#include <cstdint>
#include <span>
#include <vector>

#include "bifolio/models/records/scores.hpp"

namespace bifolio::models {

/// The likeliest leaves for one record.
struct Shortlist {
  std::vector<std::int32_t> leaves;
  /// One row for each leaf. A further row, if there is one, stands for all the other leaves.
  Matrix<float> signals;
  bool has_evidence = true;

  [[nodiscard]] Eigen::VectorXd probabilities(const Eigen::VectorXd& weights) const {
    const Eigen::ArrayXd logits = signals.cast<double>() * weights;
    const Eigen::VectorXd odds = (logits - logits.maxCoeff()).max(-200).exp();
    return odds / odds.sum();
  }

  [[nodiscard]] Index row_of(std::int32_t leaf) const {
    return std::ranges::find(leaves, leaf) - leaves.begin();
  }

  [[nodiscard]] Scores scores(const Eigen::VectorXd& weights) const {
    const Eigen::VectorXd p = probabilities(weights);
    Scores result{{}, {}, has_evidence};
    for (Index c = 0; c < std::ssize(leaves); ++c)
      result.candidates.push_back({leaves[c], static_cast<float>(p[c])});
    result.sort();
    return result;
  }
};

/// Maximises the likelihood of the true leaves. With few records the result stays near `start`.
inline Eigen::VectorXd fit_blend(std::span<const Shortlist> lists,
                                 std::span<const std::int32_t> truth,
                                 const Eigen::VectorXd& start) {
  constexpr double pull = 2;
  const auto cost = [&](const Eigen::VectorXd& weights) {
    double sum = pull / 2 * (weights - start).squaredNorm();
    for (std::size_t n = 0; n < lists.size(); ++n)
      sum -= std::log(lists[n].probabilities(weights)[lists[n].row_of(truth[n])]);
    return sum;
  };
  Eigen::VectorXd weights = start;
  double now = cost(weights);
  for (int iteration = 0; iteration < 30; ++iteration) {
    // gradient = Σ (E[signals] − the true leaf's signals);  Hessian = Σ Cov[signals]
    Eigen::VectorXd gradient = pull * (weights - start);
    Eigen::MatrixXd hessian = pull * Eigen::MatrixXd::Identity(start.size(), start.size());
    for (std::size_t n = 0; n < lists.size(); ++n) {
      const Eigen::VectorXd p = lists[n].probabilities(weights);
      Eigen::MatrixXd signals = lists[n].signals.cast<double>();
      signals.rowwise() -= (p.transpose() * signals).eval();
      gradient -= signals.row(lists[n].row_of(truth[n])).transpose();
      hessian += (signals.transpose() * p.asDiagonal()).eval().lazyProduct(signals);
    }
    Eigen::VectorXd step = hessian.ldlt().solve(gradient);
    double next = cost(weights - step);
    for (int halving = 0; halving < 20 && next > now; ++halving) next = cost(weights - (step /= 2));
    if (next > now) break;
    weights -= step;
    if (std::exchange(now, next) - next < 1e-5 * next) break;
  }
  return weights;
}

}  // namespace bifolio::models
