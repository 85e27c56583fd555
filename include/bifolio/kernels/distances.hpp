// Squared distances from one point to many: out[m] = Σ_k (x[k] − point[m][k])².
// Differences are taken first, so nothing cancels when points are close together and far from zero.
#pragma once

#include <algorithm>
#include <array>
#include <limits>

#include "bifolio/kernels/vector.hpp"

namespace bifolio::kernels {

/// Points stored in blocks, with each coordinate of a block's points side by side.
template <class T>
class PointBlocks {
  using V = Vector<T>;
  static constexpr int vectors = 4;

 public:
  static constexpr Index block = vectors * V::size;

  explicit PointBlocks(Index dimensions = 1) : dimensions_(dimensions) {}

  explicit PointBlocks(const Matrix<T>& points) : dimensions_(points.cols()) {
    for (Index m = 0; m < points.rows(); ++m) push_back(points.row(m).data());
  }

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Index blocks() const { return ceil_div(size_, block); }

  void push_back(const T* point) {
    T* const start = grow(values_, (size_ / block + 1) * block * dimensions_) +
                     size_ / block * block * dimensions_;
    for (Index k = 0; k < dimensions_; ++k) start[k * block + size_ % block] = point[k];
    ++size_;
  }

  /// Calls take(first point, distances) for each vector of one block. Lanes past the last point
  /// hold the distance to the origin.
  template <class Take>
  [[gnu::always_inline]] void visit_block(const T* x, Index b, const Take& take) const {
    std::array<V, vectors> sums;
    BIFOLIO_UNROLL
    for (int v = 0; v < vectors; ++v) sums[v] = V::zero();  // fill() would keep them in memory.
    const T* values = values_.data() + b * block * dimensions_;
    for (Index k = 0; k < dimensions_; ++k, values += block) {
      BIFOLIO_UNROLL
      for (int v = 0; v < vectors; ++v) {
        const V difference = V::all(x[k]) - V::load(values + v * V::size);
        sums[v] = multiply_add(difference, difference, sums[v]);
      }
    }
    BIFOLIO_UNROLL
    for (int v = 0; v < vectors; ++v) take(b * block + v * V::size, sums[v]);
  }

  struct Nearest {
    Index point = -1;
    T squared_distance = std::numeric_limits<T>::max();
  };

  /// The first of the nearest points.
  [[nodiscard]] Nearest nearest(const T* x) const {
    Nearest best;
    for (Index b = 0; b < blocks(); ++b) {
      Eigen::Array<T, block, 1> distances;
      visit_block(x, b, [&](Index first, V values) { values.store(&distances[first % block]); });
      if (best.point >= 0 && distances.minCoeff() >= best.squared_distance) continue;
      for (Index i = 0; i < std::min(block, size_ - b * block); ++i) {
        if (best.point < 0 || distances[i] < best.squared_distance)
          best = {b * block + i, distances[i]};
      }
    }
    return best;
  }

 private:
  Index dimensions_;
  Index size_ = 0;
  Buffer<T> values_;
};

}  // namespace bifolio::kernels
