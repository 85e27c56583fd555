// Line plots as inline SVG.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bifolio::support {

struct Series {
  std::string name;
  std::vector<double> x{};
  std::vector<double> y{};
};

struct Plot {
  std::string title;
  std::string x_label;
  std::string y_label;
  std::vector<Series> series{};
};

std::string to_svg(const Plot& plot);

std::string escape_html(std::string_view text);

}  // namespace bifolio::support
