// A layer's kind and options as plain data: what a model file records of the architecture.
#pragma once

#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "bifolio/core/checks.hpp"
#include "bifolio/core/shape.hpp"

namespace bifolio::nn {

struct Setting {
  std::string name;
  double value;

  template <class Number>
  [[gnu::cold]] Setting(std::string_view name_, Number value_)
      : name(name_), value(static_cast<double>(value_)) {}
};

struct Description {
  std::string kind;
  std::vector<Setting> settings{};
  std::vector<std::vector<Description>> branches{};

  [[nodiscard]] double number(std::string_view name) const {
    for (const Setting& setting : settings) {
      if (setting.name == name) return setting.value;
    }
    fail("a ", kind, " layer lacks its setting '", name, "'");
  }

  [[nodiscard]] Index integer(std::string_view name) const {
    const double value = number(name);
    require(is_finite(value) && std::abs(value) < 0x1p53 && value == std::floor(value), name, value,
            "be a whole number");
    return static_cast<Index>(value);
  }

  [[gnu::cold]] void add(std::string_view name, Index value) { settings.emplace_back(name, value); }

  [[gnu::cold]] void add_extent(std::string_view name, Extent extent) {
    add(concat(name, "_height"), extent.height);
    add(concat(name, "_width"), extent.width);
  }

  [[nodiscard]] Extent extent(std::string_view name) const {
    return {integer(concat(name, "_height")), integer(concat(name, "_width"))};
  }
};

}  // namespace bifolio::nn
