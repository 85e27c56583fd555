// p[i] = exp(z[i] − max z) / Σ_j exp(z[j] − max z). Subtracting the maximum prevents overflow.
#pragma once

#include <algorithm>
#include <cmath>

#include "bifolio/kernels/vector.hpp"

namespace bifolio::kernels {

template <class T>
T largest(const T* values, Index count) {
  using V = Vector<T>;
  if (count < V::size) return *std::max_element(values, values + count);
  V best = V::load(values + count - V::size);
  for (Index i = 0; i + V::size < count; i += V::size) best = max(best, V::load(values + i));
  return best.maximum();
}

/// Writes p, and returns log Σ exp(z) in two parts, so that a large maximum costs no precision.
template <class T>
auto softmax(const T* z, Index count, T* p) {
  using V = Vector<T>;
  struct LogSum {
    T maximum;
    T sum;  ///< Σ exp(z − maximum), at least 1.
  };
  // Smaller terms become 0: their products in the backward pass would be slow denormals.
  const V cutoff = V::all(sizeof(T) == 4 ? -60 : -500);
  const T maximum = largest(z, count);
  V sums = V::zero();
  for_each_vector<T>(count, [&](auto lanes) {
    const V shifted = lanes.load(z) - V::all(maximum);
    const V kept = if_less(shifted, cutoff, cutoff, shifted);
    lanes.store(p, nan_or(shifted, if_less(shifted, cutoff, V::zero(), exp(kept))));
    sums = sums + lanes.load(p);  // Loading again zeroes the lanes past the end.
  });
  const T sum = sums.sum();
  const V one = V::all(1);
  for_each_vector<T>(count, [&](auto lanes) {
    const V share = lanes.load(p) / V::all(sum);
    lanes.store(p, if_less(one, share, one, share));  // -ffast-math division can round above 1.
  });
  return LogSum{maximum, sum};
}

}  // namespace bifolio::kernels
