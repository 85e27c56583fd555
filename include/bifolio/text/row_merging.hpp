// Merges the changes that several workers made to their own copies of one row.
//
// A plain sum would overshoot on common words, where every worker makes the same correction. If n
// dot products take a row a share p(n) = 1 − exp(−c·n) of the way to its optimum, the workers
// together should go p(Σ n), so their sum is scaled by p(Σ n) / Σ p(n). For rare words that is 1.
#pragma once

#include <algorithm>
#include <span>

#include "bifolio/kernels/vector.hpp"

namespace bifolio::text {

struct RowCopy {
  float* values;
  float pairs;  ///< n.
};

/// `size` is a whole number of vectors.
inline void merge_copies(std::span<const RowCopy> copies, float learning_rate, Index size,
                         float* row) {
  using V = kernels::Vector<float>;
  constexpr float curvature =
      0.25F;  // c for a learning rate of 1. Below 0.1, training is unstable.
  const auto progress = [&](float pairs) {
    const float x = curvature * learning_rate * pairs;
    return 1 - 1 / (1 + x + x * x / 2) + 1e-6F;  // Close to 1 − exp(−x), and much cheaper.
  };
  float pairs = 0;
  float separate = 0;
  for (const RowCopy& copy : copies) {
    pairs += copy.pairs;
    separate += progress(copy.pairs);
  }
  const V scale = V::all(std::min(progress(pairs) / separate, 1.0F));
  for (Index d = 0; d < size; d += V::size) {
    const V start = V::load(row + d);
    V change = V::zero();
    for (const RowCopy& copy : copies) change = change + (V::load(copy.values + d) - start);
    multiply_add(scale, change, start).store(row + d);
  }
}

}  // namespace bifolio::text
