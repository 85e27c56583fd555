// The parameter gradients of a convolution, when most of dy is non-zero.
//
//   dw[t, c, f] = Σ_p x[p + t, c] · dy[p, f]        dbias[f] = Σ_p dy[p, f]
//
// dw is the forward product with its two tables swapped: terms become rows, and pixels terms.
#pragma once

#include <algorithm>
#include <bit>
#include <span>

#include "bifolio/kernels/convolution.hpp"
#include "bifolio/kernels/partial_sums.hpp"

namespace bifolio::kernels {

namespace detail {

// Adds to rows `rows` of one panel of dw, from at most group() samples.
template <class T>
void add_weight_gradient(const Convolution<T>& forward, const T* x, const T* dy, Index samples,
                         Index panel, Range rows, T* dw) {
  constexpr Index pixel_block = 128;  // Rows of dy that stay in L1.
  const Panels& panels = forward.panels();
  for (const Region& region : forward.regions()) {
    const auto term_at = [&](Index row) {
      return std::partition_point(region.terms.data(), region.terms.data() + region.terms.size(),
                                  [&](Link term) { return term.target < row * panels.width; });
    };
    multiply<T>({.a = x,
                 .b = dy + panel * panels.width,
                 .out = dw,
                 .rows = {term_at(rows.begin), term_at(rows.end)},
                 .terms = region.pixels_of(samples),
                 .columns = panels.columns_in(panel),
                 .accumulate = true},
                pixel_block);
  }
}

}  // namespace detail

/// Writes dw, stored like the weights. dy_of(samples, thread) gives dy for at most group() samples,
/// and one vector past its end must be readable.
template <class T, class Gradient>
void weight_gradient(const Convolution<T>& forward, const T* x, const Gradient& dy_of,
                     Index samples, T* dw, Buffer<T>& spare, int threads) {
  const Panels& panels = forward.panels();
  threads = threads_for(samples * forward.cycles_per_sample(), threads);
  // With 512 pixels or more in a slice, adding up the slices costs about 2% of computing them.
  // Past 16 slices, they must also stay in cache.
  const Index pixels = samples * forward.to().pixels();
  const Index most = std::min(samples, std::clamp<Index>((1 << 18) / panels.size(), 16, 64));
  const auto slices = static_cast<Index>(
      std::bit_floor(static_cast<std::size_t>(std::clamp<Index>(pixels / 512, 1, most))));
  const PartialSums<T> sums(dw, panels.size(), slices, spare);

  // Rows are cut into blocks of whole tiles: to stay in L2, and to give every thread work.
  constexpr Index row_step = 24;
  const Index steps = ceil_div(panels.rows(), row_step);
  const Index wanted = std::max(ceil_div(panels.rows(), 1024),
                                ceil_div(Index{2} * threads, slices * panels.count()));
  const Index blocks = std::min(steps, wanted);
  // In this order a thread writes the panels that it reads going forward, and then updates.
  parallel_for(slices * panels.count() * blocks, threads, [&](Index task, int thread) {
    const Index slice = task / (panels.count() * blocks);
    const Index panel = task / blocks % panels.count();
    const Range block = split(steps, blocks, task % blocks);
    const Range rows{block.begin * row_step, std::min(block.end * row_step, panels.rows())};
    T* const out = sums[slice] + panel * panels.panel_size();
    std::fill(out + rows.begin * panels.width, out + rows.end * panels.width, T{0});
    const Range own = split(samples, slices, slice);
    const Index groups = ceil_div(own.size(), forward.group());
    for (Index g = 0; g < groups; ++g) {
      const Range part = split(own.size(), groups, g);
      const Range group{own.begin + part.begin, own.begin + part.end};
      detail::add_weight_gradient(forward, x + group.begin * forward.from().size(),
                                  dy_of(group, thread), group.size(), panel, rows, out);
    }
  });
  sums.add_up(threads);
}

/// Writes dbias, padded to whole vectors, for `pixels` rows of dy. If `y` is given, dy first passes
/// back through ReLU and dropout, in place: dy ← y > 0 ? scale · dy : 0.
template <class T>
void gate_and_sum(const T* y, T scale, T* dy, Index pixels, Index filters, T* dbias,
                  Buffer<T>& spare, int threads) {
  using V = Vector<T>;
  constexpr Index block = 16;  // Rows summed in a register before they are added to memory.
  const Index slices = std::clamp<Index>(pixels / block, 1, 64);
  const Index padded = round_up(filters, V::size);
  const PartialSums<T> sums(dbias, padded, slices, spare);
  parallel_for(slices, threads_for(pixels * padded / 4, threads), [&](Index slice, int) {
    const Range rows = split(pixels, slices, slice);
    T* const total = sums[slice];
    std::fill_n(total, padded, T{0});
    for (Index first = rows.begin; first < rows.end; first += block) {
      const Index end = std::min(first + block, rows.end) * filters;
      for_each_vector<T>(filters, [=](auto lanes) {
        V sum = lanes.load(total);
        for (Index at = first * filters; at < end; at += filters) {
          V gradient = lanes.load(dy + at);
          if (y != nullptr) {
            gradient = if_less(V::zero(), lanes.load(y + at), gradient * V::all(scale), V::zero());
            lanes.store(dy + at, gradient);
          }
          sum = sum + gradient;
        }
        lanes.store(total, sum);
      });
    }
  });
  sums.add_up(threads);
}

}  // namespace bifolio::kernels
