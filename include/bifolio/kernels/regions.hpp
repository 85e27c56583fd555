// The offset tables that turn a convolution into products (see product.hpp).
//
// Pixels whose windows are cut off by the border in the same way form a region. A 3×3 kernel has
// nine: the interior, four edges and four corners. Each region lists only the taps that land on
// real inputs, so padding is neither stored nor multiplied.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "bifolio/kernels/panels.hpp"
#include "bifolio/kernels/window.hpp"

namespace bifolio::kernels {

struct Region {
  std::vector<Link> pixels;  ///< Where each pixel reads and writes, for one sample after another.
  std::vector<Link> terms;   ///< For each tap and channel: its input, and its row of a panel.
  Index pixels_per_sample = 0;

  [[nodiscard]] std::span<const Link> pixels_of(Index samples) const {
    return span_of(pixels).first(samples * pixels_per_sample);
  }
};

enum class Direction : std::uint8_t { forward, backward };

namespace detail {

// Positions along one axis that use the same taps.
struct Run {
  std::vector<Link> taps;       // {distance from the position's anchor, tap}
  std::vector<Link> positions;  // {anchor in the map that is read, position in the map written}
};

// Forward, output p reads input p·stride − before + t·dilation. Backward, input p reads the outputs
// that read it.
[[gnu::cold]] inline std::vector<Run> find_runs(const Axis& axis, Direction direction) {
  const bool forward = direction == Direction::forward;
  std::vector<Run> runs;
  std::vector<Link> taps;
  for (Index p = 0; p < (forward ? axis.output : axis.input); ++p) {
    taps.clear();
    Index anchor = 0;
    for (Index t = 0; t < axis.taps; ++t) {
      const Index strided = p + axis.before - t * axis.dilation;
      if (!forward && strided % axis.stride != 0) continue;
      const Index source = forward ? axis.position(p, t) : strided / axis.stride;
      if (source < 0 || source >= (forward ? axis.input : axis.output)) continue;
      if (taps.empty()) anchor = source;
      taps.push_back(make_link(source - anchor, t));
    }
    std::size_t run = 0;
    while (run < runs.size() && runs[run].taps != taps) ++run;
    if (run == runs.size()) runs.push_back({taps, {}});
    runs[run].positions.push_back(make_link(anchor, p));
  }
  return runs;
}

}  // namespace detail

/// The tables for up to `samples` consecutive samples, with weights stored as `panels`.
[[gnu::cold]] inline std::vector<Region> find_regions(const Window& window, Direction direction,
                                                      const Panels& panels, Index samples) {
  const bool forward = direction == Direction::forward;
  const Shape from = forward ? window.input() : window.output();
  const Shape to = forward ? window.output() : window.input();
  const auto at = [](Shape map, Index y, Index x) { return (y * map.width + x) * map.channels; };

  std::vector<Region> regions;
  const std::vector<detail::Run> column_runs = detail::find_runs(window.x, direction);
  for (const detail::Run& rows : detail::find_runs(window.y, direction)) {
    for (const detail::Run& columns : column_runs) {
      Region& region = regions.emplace_back();
      region.pixels_per_sample = std::ssize(rows.positions) * std::ssize(columns.positions);
      for (Index n = 0; n < samples; ++n) {
        for (const Link y : rows.positions) {
          for (const Link x : columns.positions) {
            region.pixels.push_back(make_link(n * from.size() + at(from, y.source, x.source),
                                              n * to.size() + at(to, y.target, x.target)));
          }
        }
      }
      for (const Link y : rows.taps) {
        for (const Link x : columns.taps) {
          const Index first_row = (y.target * window.x.taps + x.target) * from.channels;
          for (Index c = 0; c < from.channels; ++c) {
            region.terms.push_back(
                make_link(at(from, y.source, x.source) + c, (first_row + c) * panels.width));
          }
        }
      }
    }
  }
  return regions;
}

}  // namespace bifolio::kernels
