// How weights are stored: a (taps · inputs) × outputs matrix, cut into panels of columns. A panel
// is as wide as a register tile and contiguous, so the tile reads it front to back. Spare columns
// in the last panel are zero.
#pragma once

#include <algorithm>

#include "bifolio/core/parallel.hpp"
#include "bifolio/kernels/product.hpp"

namespace bifolio::kernels {

struct Panels {
  Index taps = 1;
  Index inputs = 1;
  Index outputs = 1;
  Index width = 1;  ///< Columns in a panel: a whole number of vectors.

  /// The fewest panels that tiles can span, all about as wide.
  template <class T>
  static Panels fit(Index taps, Index inputs, Index outputs) {
    const Index count = ceil_div(outputs, max_tile_columns<T>);
    return {taps, inputs, outputs, round_up(ceil_div(outputs, count), Vector<T>::size)};
  }

  [[nodiscard]] Index rows() const { return taps * inputs; }
  [[nodiscard]] Index count() const { return ceil_div(outputs, width); }
  [[nodiscard]] Index panel_size() const { return rows() * width; }
  [[nodiscard]] Index size() const { return count() * panel_size(); }
  [[nodiscard]] Index columns_in(Index panel) const {
    return std::min(width, outputs - panel * width);
  }
  [[nodiscard]] Index offset(Index tap, Index input, Index output) const {
    return output / width * panel_size() + (tap * inputs + input) * width + output % width;
  }
};

/// to(tap, o, i) = from(tap, i, o).
template <class T>
BIFOLIO_OUT_OF_LINE void transpose(const Panels& from_layout, const T* from,
                                   const Panels& to_layout, T* to, int threads) {
  constexpr Index lanes = Vector<T>::size;
  const Index input_blocks = ceil_div(from_layout.inputs, lanes);
  const Index cycles = 8 * from_layout.outputs;
  parallel_ranges(from_layout.taps * input_blocks, cycles, threads, [&](Range blocks) {
    for (Index block = blocks.begin; block < blocks.end; ++block) {
      const Index tap = block / input_blocks;
      const Index i = block % input_blocks * lanes;
      for (Index o = 0; o < from_layout.outputs; o += lanes) {
        Vector<T>::transpose(from + from_layout.offset(tap, i, o), from_layout.width,
                             from_layout.inputs - i, to + to_layout.offset(tap, o, i),
                             to_layout.width, from_layout.outputs - o);
      }
    }
  });
}

}  // namespace bifolio::kernels
