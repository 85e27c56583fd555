// Pictures of simple shapes.
#pragma once

#include <algorithm>
#include <bifolio/core/random.hpp>
#include <bifolio/image/colour.hpp>
#include <cmath>

namespace bifolio::test {

using image::Image;
using image::Rgb;

constexpr Rgb green{20, 180, 20};
constexpr Rgb red{220, 30, 40};
constexpr Rgb blue{0, 0, 255};

// cover(y, x) is the object's share of each pixel.
template <class Cover>
Image drawn(Rgb background, Rgb object, const Cover& cover, Index side = 40, double noise = 0) {
  Image picture{{side, side, 3}, {}};
  Random random(1);
  for (Index p = 0; p < side * side; ++p) {
    const Index row = p / side;
    const double share =
        std::clamp<double>(cover(40.0 * static_cast<double>(row) / static_cast<double>(side),
                                 40.0 * static_cast<double>(p % side) / static_cast<double>(side)),
                           0, 1);
    for (int c = 0; c < 3; ++c) {
      picture.pixels.push_back(static_cast<std::uint8_t>(std::lround(
          share * object[c] + (1 - share) * background[c] + random.uniform(-noise, noise))));
    }
  }
  return picture;
}

inline bool disc(double y, double x) { return std::hypot(y - 20, x - 20) < 11; }

}  // namespace bifolio::test
