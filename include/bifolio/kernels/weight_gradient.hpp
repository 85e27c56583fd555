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

// Rows `rows` of one panel of dw, from samples `samples`.
template <class T>
void weight_gradient_block(const Convolution<T>& forward, const T* x, const T* dy, Range samples,
                           Index panel, Range rows, T* dw) {
  constexpr Index pixel_block = 128;  // Rows of dy that stay in L1.
  const Panels& panels = forward.panels();
  T* const out = dw + panel * panels.panel_size();
  std::fill(out + rows.begin * panels.width, out + rows.end * panels.width, T{0});

  const Index groups = ceil_div(samples.size(), forward.group());
  for (Index g = 0; g < groups; ++g) {
    const Range group = split(samples.size(), groups, g);
    const Index first = samples.begin + group.begin;
    for (const Region& region : forward.regions()) {
      const auto term_at = [&](Index row) {
        return std::partition_point(region.terms.begin(), region.terms.end(),
                                    [&](Link term) { return term.target < row * panels.width; });
      };
      multiply<T>({.a = x + first * forward.from().size(),
                   .b = dy + first * forward.to().size() + panel * panels.width,
                   .out = out,
                   .rows = {term_at(rows.begin), term_at(rows.end)},
                   .terms = region.pixels_of(group.size()),
                   .columns = panels.columns_in(panel),
                   .accumulate = true},
                  pixel_block);
    }
  }
}

}  // namespace detail

/// Writes dw, stored like the weights. One vector past the end of dy must be readable.
template <class T>
void weight_gradient(const Convolution<T>& forward, const T* x, const T* dy, Index samples, T* dw,
                     Buffer<T>& spare, int threads) {
  const Panels& panels = forward.panels();
  threads = threads_for(samples * forward.cycles_per_sample(), threads);
  // With 512 pixels or more in a slice, adding up the slices costs about 2% of computing them.
  const Index pixels = samples * forward.to().pixels();
  const auto slices = static_cast<Index>(std::bit_floor(
      static_cast<std::size_t>(std::clamp<Index>(pixels / 512, 1, std::min<Index>(samples, 16)))));
  const PartialSums<T> sums(dw, panels.size(), slices, spare);

  // Rows are cut into blocks of whole tiles: to stay in L2, and to give every thread work.
  constexpr Index row_step = 24;
  const Index steps = ceil_div(panels.rows(), row_step);
  const Index wanted = std::max(ceil_div(panels.rows(), 1024),
                                ceil_div(Index{2} * threads, slices * panels.count()));
  const Index blocks = std::min(steps, wanted);
  parallel_for(slices * panels.count() * blocks, threads, [&](Index task, int) {
    const Index slice = task / (panels.count() * blocks);
    const Range block = split(steps, blocks, task / panels.count() % blocks);
    const Range rows{block.begin * row_step, std::min(block.end * row_step, panels.rows())};
    detail::weight_gradient_block(forward, x, dy, split(samples, slices, slice),
                                  task % panels.count(), rows, sums[slice]);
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
  const Index slices = std::clamp<Index>(pixels / block, 1, 32);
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
