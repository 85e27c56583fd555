// The geometry of a window that slides over a map, shared by convolution and pooling.
// Along each axis, tap t of output o reads input o·stride − before + t·dilation.
#pragma once

#include <algorithm>

#include "bifolio/core/parallel.hpp"
#include "bifolio/core/shape.hpp"

namespace bifolio::kernels {

struct Axis {
  Index input = 1;
  Index output = 1;
  Index taps = 1;
  Index stride = 1;
  Index dilation = 1;
  Index before = 0;  ///< Padding ahead of the first input.
  Index after = 0;   ///< Padding behind the last.

  [[nodiscard]] Index span() const { return (taps - 1) * dilation + 1; }
  [[nodiscard]] Index position(Index out, Index tap) const {
    return out * stride - before + tap * dilation;
  }
  /// The length, padding included, that the outputs read.
  [[nodiscard]] Index reach() const { return (output - 1) * stride + span(); }
  /// The outputs that the first `length` inputs alone would give, and at least one.
  [[nodiscard]] Index outputs_for(Index length) const {
    return std::clamp<Index>((length + before + after - span()) / stride + 1, 1, output);
  }
  /// The inputs below `limit` in the window of one output. For windows without dilation.
  [[nodiscard]] Range covered(Index out, Index limit) const {
    return {std::max<Index>(position(out, 0), 0), std::min(position(out, taps), limit)};
  }
  /// Whether one output reads each input exactly once.
  [[nodiscard]] bool is_whole() const {
    return output == 1 && taps == input && dilation == 1 && before == 0;
  }
};

struct Window {
  Axis y;
  Axis x;
  Index channels = 1;
  Index filters = 1;  ///< Output channels.

  [[nodiscard]] Shape input() const { return {y.input, x.input, channels}; }
  [[nodiscard]] Shape output() const { return {y.output, x.output, filters}; }
  [[nodiscard]] Index taps() const { return y.taps * x.taps; }

  /// A window that covers a whole map at once.
  static Window over(Shape map, Index filters) {
    return {.y = {.input = map.height, .taps = map.height},
            .x = {.input = map.width, .taps = map.width},
            .channels = map.channels,
            .filters = filters};
  }

  /// With stride 1, the input gradient is this convolution of the output's, with reversed taps.
  [[nodiscard]] Window reversed() const {
    Window window{y, x, filters, channels};
    for (Axis* axis : {&window.y, &window.x}) {
      std::swap(axis->input, axis->output);
      axis->before = axis->span() - 1 - axis->before;
    }
    return window;
  }

  /// The same convolution, with axes that the kernel spans whole counted as channels. Memory order
  /// is unchanged, and the backward kernels, which vectorise over channels, get long vectors.
  [[nodiscard]] Window folded() const {
    Window window = *this;
    for (Axis* axis : {&window.x, &window.y}) {
      if (!axis->is_whole()) break;
      window.channels *= axis->input;
      *axis = Axis{};
    }
    return window;
  }
};

}  // namespace bifolio::kernels
