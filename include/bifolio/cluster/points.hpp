// What the clustering methods take and give.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "bifolio/core/checks.hpp"
#include "bifolio/core/data_view.hpp"

namespace bifolio::cluster {

template <class T>
struct Clustering {
  Matrix<T> centres;
  std::vector<std::int32_t> labels;  ///< Each point's centre.
};

/// Converts one row, and throws if it holds NaN or infinity.
template <class T>
void read_point(const DataView& points, Index row, T* out, std::string_view name = "point") {
  points.copy_row(row, out);
  if (!all_finite(out, points.columns())) fail(name, " ", row, " holds NaN or infinity");
}

}  // namespace bifolio::cluster
