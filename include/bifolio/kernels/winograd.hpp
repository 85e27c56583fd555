// Convolution by Winograd's minimal filtering (Lavin and Gray, 2016), for stride 1.
//
// The output is cut into tiles. Each tile's inputs d and the weights g are transformed along both
// axes (see toom_cook.hpp), and at each point of the result the sum over channels is one product:
//
//   s[tile, point, f] = Σ_c (Bᵀ d B)[tile, point, c] · (G g Gᵀ)[point, c, f]        y = Aᵀ s A
//
// A 3×3 kernel then takes 2.25 or 4 times fewer multiplications, and one over 3 to 5 words about
// half. A tile's result does not depend on which others are computed with it.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "bifolio/kernels/convolution.hpp"
#include "bifolio/kernels/toom_cook.hpp"

namespace bifolio::kernels {

/// The points along each axis at which a window is cheapest; 1×1 if direct convolution is.
template <class T>
[[gnu::cold]] Extent winograd_points(const Window& window) {
  const Index channels = ceil_div(window.channels, Vector<T>::size);
  const Index filters = ceil_div(window.filters, Vector<T>::size);
  // Cycles for one sample. Weights that outgrow L2 arrive at about 16 bytes a cycle.
  const auto cost = [&](Index matrices, Index rows, Index extra) {
    const auto vectors = static_cast<double>(matrices * window.channels * filters);
    const double uncached = std::max(0.0, vectors * sizeof(Vector<T>) - 256 * 1024);
    return static_cast<double>(rows) * (vectors / 2 + static_cast<double>(extra)) + uncached / 16;
  };
  const auto suits = [](const Axis& axis, Index points) {
    if (axis.stride > 1 || axis.dilation > 1) return false;
    return points == 1 ? axis.taps == 1 : axis.taps > 1 && axis.taps < points;
  };
  Extent best;
  double least = cost(window.taps(), window.output().pixels(), 0);
  for (const Extent points : {Extent{4, 1}, {6, 1}, {4, 4}, {6, 6}}) {
    if (!suits(window.y, points.height) || !suits(window.x, points.width)) continue;
    if (std::max(channels, filters) * sizeof(Vector<T>) > 16384) continue;  // Bounds the scratch.
    const Index tiles = ceil_div(window.y.output, points.height - window.y.taps + 1) *
                        ceil_div(window.x.output, points.width - window.x.taps + 1);
    const Index transforms = 12 + (points.width > 1 ? 4 : 3) * (channels + filters);  // A point.
    const double cycles = cost(points.area(), tiles, points.area() * transforms);
    if (cycles < least) least = cycles, best = points;
  }
  return best;
}

template <class T>
class Winograd {
 public:
  [[gnu::cold]] Winograd(const Window& window, Extent points)
      : window_(window),
        points_(points),
        tile_{points.height - window.y.taps + 1, points.width - window.x.taps + 1},
        panels_(Panels::fit<T>(points.area(), window.channels, window.filters)),
        depth_(round_up(window.channels, Vector<T>::size)),
        // The spare line spreads the tiles over the cache's sets.
        input_size_(points.area() * depth_ + 64 / sizeof(T)),
        sum_size_(points.area() * panels_.width + 64 / sizeof(T)),
        zeros_(points.width * depth_),
        factors_(points.area() * window.taps()) {
    for (Index i = 0; i < std::ssize(factors_); ++i) {
      const Index p = i / window.taps();
      const Index t = i % window.taps();
      factors_[i] = static_cast<T>(toom_cook::weight_factor(points.height, p / points.width,
                                                            t / window.x.taps, window.y.taps) *
                                   toom_cook::weight_factor(points.width, p % points.width,
                                                            t % window.x.taps, window.x.taps));
    }
    for (Index c = 0; c < window.channels; ++c) terms_.push_back(make_link(c, c * panels_.width));
    for (Index t = 0; t < block; ++t) rows_[t] = make_link(t * input_size_, t * sum_size_);
  }

  [[nodiscard]] Index weights_size() const { return panels_.size(); }
  /// In training the weights change at every step. If they are few, it is quicker for each thread
  /// to transform them itself than to fetch them from another core's cache.
  [[nodiscard]] bool has_few_weights() const { return weights_size() * sizeof(T) <= 128 * 1024; }
  [[nodiscard]] Index scratch_size() const { return (block + 1) * (input_size_ + sum_size_); }
  /// The samples that make a whole block of tiles.
  [[nodiscard]] Index group() const {
    return std::max<Index>(1, block / tiles_in(window_.y.output));
  }

  /// u = G g Gᵀ, for every channel and filter. Backward, the taps are taken in reverse.
  BIFOLIO_OUT_OF_LINE void transform_weights(const T* g, Direction direction, T* u,
                                             int threads) const {
    const Index taps = window_.taps();
    const Index matrix = window_.channels * panels_.width;
    std::array<Link, std::size_t{toom_cook::max_points} * toom_cook::max_points> rows{};
    auto terms = rows;
    const Index count = points_.area();
    BIFOLIO_PLAIN_LOOP
    for (Index i = 0; i < count; ++i) {
      rows[i] = make_link(i * taps, i * matrix);
      terms[i] = make_link(i, (direction == Direction::forward ? i : taps - 1 - i) * matrix);
    }
    const Index cycles = points_.area() * taps * panels_.width / Vector<T>::size;
    parallel_ranges(panels_.count() * window_.channels, cycles, threads, [&](Range part) {
      for (Index i = part.begin; i < part.end; ++i) {
        const Index panel = i / window_.channels;
        const Index row = i % window_.channels * panels_.width;
        multiply<T>({.a = factors_.data(),
                     .b = g + panel * taps * matrix + row,
                     .out = u + panel * panels_.panel_size() + row,
                     .rows = span_of(rows).first(points_.area()),
                     .terms = span_of(terms).first(taps),
                     .columns = panels_.width},
                    taps);
      }
    });
  }

  /// On this thread, with transformed weights `u`. If `rows` is given, only the tiles that hold the
  /// first rows[n] rows of sample n are computed.
  BIFOLIO_OUT_OF_LINE void run(const T* in, const T* u, Epilogue<T> epilogue, T* out, Index samples,
                               const Index* rows, T* scratch) const {
    const auto height = [&](Index n) { return rows != nullptr ? rows[n] : window_.y.output; };
    Index left = 0;
    BIFOLIO_PLAIN_LOOP
    for (Index n = 0; n < samples; ++n) left += tiles_in(height(n));
    const Index even_block = round_up(ceil_div(left, ceil_div(left, block)), 6);

    std::array<Tile, block> tiles;
    Index count = 0;
    for (Index n = 0; n < samples; ++n) {
      for (Index y = 0; y < height(n); y += tile_.height) {
        for (Index x = 0; x < window_.x.output; x += tile_.width) {
          tiles[count] = {n, y, x};
          transform_input(tiles[count], in, scratch + count * input_size_, spare_of(scratch));
          ++count;
          if (--left > 0 && count < even_block) continue;
          finish_block(span_of(tiles).first(count), u, epilogue, out, scratch);
          count = 0;
        }
      }
    }
  }

 private:
  static constexpr Index block = 36;  // Tiles that share each read of the weights.

  // A sample, and the first output pixel.
  struct Tile {
    Index sample, y, x;
  };

  [[nodiscard]] Index tiles_in(Index rows) const {
    return ceil_div(rows, tile_.height) * ceil_div(window_.x.output, tile_.width);
  }
  // Scratch holds a block's inputs, its sums, and one tile that is transformed along y alone.
  T* sums_of(T* scratch) const { return scratch + block * input_size_; }
  T* spare_of(T* scratch) const { return sums_of(scratch) + block * sum_size_; }

  // Runs `present` of a line, the first of them at `in`. The others are padding.
  toom_cook::Runs<T> line(const T* in, Index step, Range present, T* out, Index out_step,
                          Index count) const {
    toom_cook::Runs<T> runs{{}, out, out_step, count};
    BIFOLIO_UNROLL
    for (Index k = 0; k < toom_cook::max_points; ++k) {
      runs.in[k] =
          k >= present.begin && k < present.end ? in + (k - present.begin) * step : zeros_.data();
    }
    return runs;
  }

  // out[point, c] = Bᵀ d B
  BIFOLIO_OUT_OF_LINE void transform_input(const Tile& tile, const T* in, T* out, T* spare) const {
    const Index channels = window_.channels;
    const Index top = window_.y.position(tile.y, 0);
    const Index left = window_.x.position(tile.x, 0);
    const Range rows{std::max<Index>(-top, 0), std::min(points_.height, window_.y.input - top)};
    const Range columns{std::max<Index>(-left, 0), std::min(points_.width, window_.x.input - left)};
    if (rows.size() <= 0 || columns.size() <= 0) {
      std::fill_n(out, input_size_, T{0});
      return;
    }
    const auto transform =
        points_.height == 4 ? toom_cook::transform_inputs<4, T> : toom_cook::transform_inputs<6, T>;
    const Index row_size = window_.x.input * channels;
    in += (tile.sample * window_.y.input + top + rows.begin) * row_size +
          (left + columns.begin) * channels;
    const Index step = points_.width * depth_;
    transform(
        line(in, row_size, rows, points_.width > 1 ? spare : out, step, columns.size() * channels));
    for (Index y = 0; points_.width > 1 && y < points_.height; ++y) {
      transform(line(spare + y * step, channels, columns, out + y * step, depth_, channels));
    }
  }

  void finish_block(std::span<const Tile> tiles, const T* u, Epilogue<T> epilogue, T* out,
                    T* scratch) const {
    T* const sums = sums_of(scratch);
    for (Index panel = 0; panel < panels_.count(); ++panel) {
      const Index column = panel * panels_.width;
      const Index columns = panels_.columns_in(panel);
      for (Index point = 0; point < points_.area(); ++point) {
        multiply<T>({.a = scratch + point * depth_,
                     .b = u + panels_.offset(point, 0, column),
                     .out = sums + point * panels_.width,
                     .rows = span_of(rows_).first(tiles.size()),
                     .terms = span_of(terms_),
                     .columns = round_up(columns, Vector<T>::size)},
                    1024);
      }
      const Epilogue<T> part{epilogue.bias != nullptr ? epilogue.bias + column : nullptr,
                             epilogue.relu};
      for (Index t = 0; t < std::ssize(tiles); ++t) {
        transform_output(tiles[t], sums + t * sum_size_, part, out + column, columns,
                         spare_of(scratch));
      }
    }
  }

  // y = Aᵀ s A, for one panel of filters
  void transform_output(const Tile& tile, const T* sums, Epilogue<T> epilogue, T* out,
                        Index filters, T* spare) const {
    const auto transform =
        points_.height == 4 ? toom_cook::transform_sums<4, T> : toom_cook::transform_sums<6, T>;
    const Index rows = std::min(tile_.height, window_.y.output - tile.y);
    const Index columns = std::min(tile_.width, window_.x.output - tile.x);
    const Index row_size = window_.x.output * window_.filters;
    out += (tile.sample * window_.y.output + tile.y) * row_size + tile.x * window_.filters;
    const Index step = points_.width * panels_.width;
    const Range all{0, points_.height};
    if (points_.width == 1) {
      transform(line(sums, step, all, out, row_size, filters), tile_.height, rows, epilogue.bias,
                epilogue.relu);
      return;
    }
    transform(line(sums, step, all, spare, step, step), tile_.height, rows, nullptr, false);
    for (Index y = 0; y < rows; ++y) {
      transform(
          line(spare + y * step, panels_.width, all, out + y * row_size, window_.filters, filters),
          tile_.width, columns, epilogue.bias, epilogue.relu);
    }
  }

  Window window_;
  Extent points_;
  Extent tile_;    // Outputs.
  Panels panels_;  // Of the transformed weights: a tap for each point.
  Index depth_;    // Channels, rounded up to whole vectors.
  Index input_size_;
  Index sum_size_;
  Buffer<T> zeros_;
  Buffer<T> factors_;  // G along y times G along x, for each point and tap.
  std::vector<Link> terms_;
  std::array<Link, block> rows_{};
};

}  // namespace bifolio::kernels
