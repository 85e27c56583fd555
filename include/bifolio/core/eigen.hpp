// The one place that includes Eigen, and the matrix types built on it.
#pragma once

// GCC 12 and 13 wrongly report the placeholder operands of their own AVX-512 intrinsics.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <Eigen/Core>
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

#include <span>

#include "bifolio/core/buffer.hpp"

static_assert(EIGEN_VERSION_AT_LEAST(3, 4, 0), "bifolio needs Eigen 3.4 or later");

namespace bifolio {

using Index = Eigen::Index;

/// One sample per row.
template <class T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <class T>
using MatrixView = Eigen::Map<Matrix<T>>;
template <class T>
using ConstMatrixView = Eigen::Map<const Matrix<T>>;

/// A span over a container. std::span's own constructor takes far longer to compile.
template <class Container>
auto span_of(Container& values) {
  return std::span<std::remove_pointer_t<decltype(values.data())>>(values.data(), values.size());
}

/// The start of row n. It compiles much faster than row(n).data().
template <class View>
auto* row_start(View& view, Index n) {
  return view.data() + n * view.cols();
}

constexpr Index ceil_div(Index value, Index divisor) { return (value + divisor - 1) / divisor; }
constexpr Index round_up(Index value, Index step) { return ceil_div(value, step) * step; }

namespace detail {

template <class Container>
[[gnu::cold, gnu::noinline]] void enlarge(Container& buffer, Index size) {
  buffer.resize(size);
}

}  // namespace detail

/// Enlarges a reusable buffer if it is too small, and returns its start.
template <class Container>
auto* grow(Container& buffer, Index size) {
  if (std::ssize(buffer) < size) bifolio::detail::enlarge(buffer, size);
  return buffer.data();
}

}  // namespace bifolio
