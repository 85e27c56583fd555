// Each paper's system comes in two forms.
#pragma once

#include <cstdint>

namespace bifolio::models {

enum class Preset : std::uint8_t {
  best,   ///< What serves users best.
  paper,  ///< The method exactly as published.
};

}  // namespace bifolio::models
