// Chooses the confidence that each level needs for its answers to be accepted.
//
// From the finest level up, it takes the lowest threshold at which the held-back records not yet
// accepted keep to max_error with one wrong answer and one standard error to spare. Each
// level keeps to the limit by itself, so easy coarse answers cannot hide wrong fine ones.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "bifolio/models/records/scores.hpp"

namespace bifolio::models {

/// A threshold that no confidence reaches.
inline constexpr double never_accepted = 2;

inline std::vector<double> choose_thresholds(const ClassTree& tree, std::span<const Scores> scores,
                                             std::span<const std::int32_t> truth,
                                             double max_error) {
  struct Case {
    double confidence;
    std::size_t record;
  };
  std::vector<Case> open;
  for (std::size_t n = 0; n < scores.size(); ++n) {
    if (scores[n].has_evidence) open.push_back({0, n});
  }
  std::vector<double> thresholds(tree.levels(), never_accepted);
  for (Index level = tree.levels() - 1; level >= 0; --level) {
    for (Case& c : open) c.confidence = scores[c.record].confidence(tree, level);
    std::ranges::sort(open, {}, [](Case c) { return std::pair(-c.confidence, c.record); });
    std::size_t accepted = 0;
    double wrong = 0;
    for (std::size_t i = 0; i < open.size(); ++i) {
      const std::size_t n = open[i].record;
      wrong += tree.ancestor(scores[n].candidates[0].leaf, level) != tree.ancestor(truth[n], level)
                   ? 1
                   : 0;
      const bool splits_a_tie = i + 1 < open.size() && open[i + 1].confidence == open[i].confidence;
      const bool is_a_guess = open[i].confidence < std::min(0.5, 1 - max_error);
      const double allowed = max_error * static_cast<double>(i + 2);
      if (!splits_a_tie && !is_a_guess &&
          wrong + 1 + std::sqrt(allowed * (1 - max_error)) <= allowed)
        accepted = i + 1;
    }
    if (accepted > 0) thresholds[level] = open[accepted - 1].confidence;
    open.erase(open.begin(), open.begin() + static_cast<Index>(accepted));
  }
  return thresholds;
}

}  // namespace bifolio::models
