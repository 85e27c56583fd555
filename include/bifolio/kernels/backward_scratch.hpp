// Memory that the backward kernels reuse from step to step.
#pragma once

#include <cstdint>
#include <vector>

#include "bifolio/core/eigen.hpp"

namespace bifolio::kernels {

template <class T>
struct NonZero {
  std::int32_t offset;  ///< Of the window's first tap, in a plane.
  T gradient;
};

template <class T>
struct BackwardScratch {
  Buffer<T> partial_sums;
  Buffer<T> transposed_weights;
  Buffer<T> transposed_gradient;
  Buffer<T> tiles;
  Buffer<T> maps;
  std::vector<NonZero<T>> non_zeros;
  std::vector<std::int32_t> indices;
};

}  // namespace bifolio::kernels
