// Direct convolution on channels-last maps. A dense layer is the case of a 1×1 map.
//
//   y[p, f] = bias[f] + Σ_t Σ_c x[p + t, c] · w[t, c, f]        p: pixel, t: tap
//
// The input gradient is the same sum run backward over transposed weights:
//
//   dx[q, c] = Σ_t Σ_f dy[q − t, f] · w[t, c, f]
//
// The textbook loops are in tests/support/plain_loops.hpp.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "bifolio/kernels/regions.hpp"

namespace bifolio::kernels {

/// What follows the sum while it is still in registers.
template <class T>
struct Epilogue {
  const T* bias = nullptr;
  bool relu = false;
};

template <class T>
class Convolution {
 public:
  static constexpr Index max_group = 192;

  /// Handles batches of any size, and is fastest up to `max_batch`.
  Convolution(const Window& window, Direction direction, Index max_batch)
      : from_(direction == Direction::forward ? window.input() : window.output()),
        to_(direction == Direction::forward ? window.output() : window.input()),
        panels_(Panels::fit<T>(window.taps(), from_.channels, to_.channels)),
        group_(std::min(best_group(window), max_batch)),
        regions_(find_regions(window, direction, panels_, group_)) {}

  [[nodiscard]] Shape from() const { return from_; }
  [[nodiscard]] Shape to() const { return to_; }
  [[nodiscard]] const Panels& panels() const { return panels_; }
  [[nodiscard]] const std::vector<Region>& regions() const { return regions_; }
  /// The most samples that the tables cover.
  [[nodiscard]] Index group() const { return group_; }
  [[nodiscard]] Index cycles_per_sample() const {
    return to_.pixels() * panels_.size() / (2 * Vector<T>::size);
  }

  void run(const T* in, const T* weights, Epilogue<T> epilogue, T* out, Index samples,
           int threads) const {
    threads = threads_for(samples * cycles_per_sample(), threads);
    // Threads share out whichever is larger, weights or maps, and all read the other.
    const bool by_panel =
        panels_.count() >= threads && panels_.size() > samples * (from_.size() + to_.size());
    const Index groups = count_groups(samples, group_, by_panel ? 1 : threads);
    const Index count = panels_.count();
    parallel_for(groups * count, threads, [&](Index task, int) {
      const Range group = split(samples, groups, by_panel ? task % groups : task / count);
      run_panel(by_panel ? task / groups : task % count, in + group.begin * from_.size(), weights,
                epilogue, out + group.begin * to_.size(), group.size(), nullptr);
    });
  }

  /// At most group() samples, on this thread. If `rows` is given, only the first rows[n] rows of
  /// sample n are computed.
  void run_group(const T* in, const T* weights, Epilogue<T> epilogue, T* out, Index samples,
                 const Index* rows) const {
    for (Index panel = 0; panel < panels_.count(); ++panel) {
      run_panel(panel, in, weights, epilogue, out, samples, rows);
    }
  }

 private:
  static constexpr Index cached_values = Index{128} * 1024 / sizeof(T);  // A group's map, in L2.
  static constexpr Index min_rows = 192;     // Pixels that share each read of the weights.
  static constexpr Index term_block = 1024;  // Rows of a panel that stay in L2.

  [[nodiscard]] Index best_group(const Window& window) const {
    const Index size = std::max(from_.size(), to_.size());
    // Each corner pixel is a region of its own, which only more samples make a whole tile.
    const Index corners = (window.y.before + window.y.after) * (window.x.before + window.x.after);
    const Index least = 16 * corners > to_.pixels() ? tile_rows(max_tile_vectors) : 1;
    const Index wanted = std::max({least, cached_values / size, ceil_div(min_rows, to_.pixels())});
    return std::min({wanted, max_group, 4 * max_sample_size / size});
  }

  BIFOLIO_OUT_OF_LINE void run_panel(Index panel, const T* in, const T* weights,
                                     Epilogue<T> epilogue, T* out, Index samples,
                                     const Index* rows) const {
    const Index column = panel * panels_.width;
    Product<T> product{.a = in,
                       .b = weights + panel * panels_.panel_size(),
                       .out = out + column,
                       .columns = panels_.columns_in(panel),
                       .bias = epilogue.bias != nullptr ? epilogue.bias + column : nullptr,
                       .relu = epilogue.relu};
    for (const Region& region : regions_) {
      product.terms = span_of(region.terms);
      product.rows = region.pixels_of(samples);
      if (rows == nullptr) {
        multiply(product, term_block);
      } else {
        multiply_leading_rows(product, region, samples, rows);
      }
    }
  }

  // Gathers the wanted pixels of all samples, so that short texts still fill whole tiles.
  void multiply_leading_rows(Product<T> product, const Region& region, Index samples,
                             const Index* rows) const {
    std::array<Link, 2 * min_rows> wanted;  // Filled below.
    std::size_t count = 0;
    const auto flush = [&] {
      product.rows = span_of(wanted).first(count);
      multiply(product, term_block);
      count = 0;
    };
    for (Index n = 0; n < samples; ++n) {
      const Index end = n * to_.size() + rows[n] * to_.width * to_.channels;
      for (const Link pixel : region.pixels_of(n + 1).last(region.pixels_per_sample)) {
        if (pixel.target >= end) break;
        wanted[count++] = pixel;
        if (count == wanted.size()) flush();
      }
    }
    flush();
  }

  Shape from_;
  Shape to_;
  Panels panels_;
  Index group_;
  std::vector<Region> regions_;
};

}  // namespace bifolio::kernels
