// A one-dimensional convolution in fewer multiplications (Toom and Cook; Winograd, 1980).
// With r taps g and n inputs d, the m = n − r + 1 outputs take n multiplications, not m · r:
//
//   y = Aᵀ · ((G · g) ⊙ (Bᵀ · d))
//
// G and A evaluate polynomials at n points, and B interpolates from them. The points are 0, pairs
// ±p, and ∞. Each value here is a whole run of channels.
#pragma once

#include <array>

#include "bifolio/core/parallel.hpp"
#include "bifolio/kernels/vector.hpp"

namespace bifolio::kernels::toom_cook {

inline constexpr int max_points = 6;

/// Point j of n, for j < n − 1: 0, 1, −1 or 0, a, −a, b, −b. This a and b are exact in binary, and
/// round less than the usual 1 and 2.
constexpr double point(Index n, Index j) {
  if (j == 0) return 0;
  const double six = j < 3 ? 0.625 : 1.5;
  return (j % 2 == 1 ? 1 : -1) * (n == 4 ? 1 : six);
}

/// G[j][tap] = p_j ^ tap / Π_k≠j (p_j − p_k). The point ∞ takes the last tap.
[[gnu::cold]] BIFOLIO_OUT_OF_LINE inline double weight_factor(Index n, Index j, Index tap,
                                                              Index taps) {
  if (j == n - 1) return tap == taps - 1 ? 1 : 0;
  double factor = 1;
  for (Index k = 0; k < tap; ++k) factor *= point(n, j);
  for (Index k = 0; k < n - 1; ++k) factor /= k == j ? 1 : point(n, j) - point(n, k);
  return factor;
}

/// Where a transform reads and writes its runs of `count` values.
template <class T>
struct Runs {
  std::array<const T*, max_points> in;
  T* out;
  Index out_step;
  Index count;
};

/// Bᵀ · d. Row j holds the coefficients of Π_k≠j (x − p_k).
template <int N, class T>
BIFOLIO_OUT_OF_LINE void transform_inputs(const Runs<T>& runs) {
  using V = Vector<T>;
  const auto all = [](double value) { return V::all(static_cast<T>(value)); };
  for_each_vector<T>(
      runs.count, [=, in = runs.in, out = runs.out, step = runs.out_step](auto lanes) {
        std::array<V, N> d;
        BIFOLIO_UNROLL
        for (int k = 0; k < N; ++k) d[k] = lanes.load(in[k]);
        const auto store = [&](int j, V value) { lanes.store(out + j * step, value); };
        if constexpr (N == 4) {
          store(0, d[2] - d[0]);
          store(1, d[2] + d[1]);
          store(2, d[2] - d[1]);
          store(3, d[3] - d[1]);
        } else {
          constexpr double a = point(N, 1);
          constexpr double b = point(N, 3);
          // (x² − a²) · x and (x² − b²) · x, from d[1] and from d[2]
          const V odd_a = multiply_add(all(-a * a), d[1], d[3]);
          const V odd_b = multiply_add(all(-b * b), d[1], d[3]);
          const V even_a = multiply_add(all(-a * a), d[2], d[4]);
          const V even_b = multiply_add(all(-b * b), d[2], d[4]);
          store(0, multiply_add(all(-b * b), multiply_add(all(-a * a), d[0], d[2]), even_a));
          store(1, multiply_add(all(a), odd_b, even_b));
          store(2, multiply_add(all(-a), odd_b, even_b));
          store(3, multiply_add(all(b), odd_a, even_a));
          store(4, multiply_add(all(-b), odd_a, even_a));
          store(5, multiply_add(all(-b * b), odd_a, multiply_add(all(-a * a), d[3], d[5])));
        }
      });
}

/// The first `wanted` of the m values of Aᵀ · s: y[o] = Σ_j p_j ^ o · s[j], and ∞ adds to the last.
/// Then the bias, unless it is null, and ReLU if `rectify`.
template <int N, class T>
BIFOLIO_OUT_OF_LINE void transform_sums(const Runs<T>& runs, Index m, Index wanted, const T* bias,
                                        bool rectify) {
  using V = Vector<T>;
  for_each_vector<T>(runs.count,
                     [=, in = runs.in, out = runs.out, step = runs.out_step](auto lanes) {
                       std::array<V, N> s;
                       BIFOLIO_UNROLL
                       for (int j = 0; j < N; ++j) s[j] = lanes.load(in[j]);
                       const V start = bias != nullptr ? lanes.load(bias) : V::zero();
                       std::array<double, N> power{1, 1, 1, 1};
                       BIFOLIO_UNROLL
                       for (int o = 0; o < N - 1; ++o) {
                         if (o == wanted) break;
                         V y = o == 0 ? start + s[0] : start;
                         BIFOLIO_UNROLL
                         for (int j = 1; j < N - 1; j += 2) {
                           const V pair = o % 2 == 0 ? s[j] + s[j + 1] : s[j] - s[j + 1];
                           y = multiply_add(V::all(static_cast<T>(power[j])), pair, y);
                           power[j] *= point(N, j);
                         }
                         if (o == m - 1) y = y + s[N - 1];
                         lanes.store(out + o * step, rectify ? relu(y) : y);
                       }
                     });
}

}  // namespace bifolio::kernels::toom_cook
