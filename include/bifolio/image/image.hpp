// 8-bit images, channels-last: grey, grey and alpha, RGB, or RGBA.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "bifolio/core/checks.hpp"
#include "bifolio/core/shape.hpp"

namespace bifolio::image {

/// The caller's pixels, with no gaps between rows.
struct ImageView {
  Shape shape;
  std::span<const std::uint8_t> pixels;

  [[nodiscard]] bool has_alpha() const { return shape.channels % 2 == 0; }
  [[nodiscard]] Index colours() const { return shape.channels < 3 ? 1 : 3; }

  void check() const {
    shape.check("the image's shape");
    require_between("the image's channels", shape.channels, 1, 4);
    require(std::ssize(pixels) == shape.size(), "the image's size in bytes", pixels.size(), "be ",
            shape.size(), " for shape ", shape);
  }
};

struct Image {
  Shape shape;
  std::vector<std::uint8_t> pixels;

  [[nodiscard]] ImageView view() const { return {shape, pixels}; }
};

}  // namespace bifolio::image
