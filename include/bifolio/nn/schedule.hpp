// Learning-rate schedules. A schedule gives the factor on the optimiser's rate for each step.
#pragma once

#include <cmath>
#include <functional>
#include <numbers>

#include "bifolio/core/checks.hpp"

namespace bifolio::nn {

struct SchedulePoint {
  Index step = 0;  ///< Steps taken so far.
  Index total_steps = 1;
  Index epoch = 0;  ///< Epochs finished so far.

  [[nodiscard]] double fraction() const {
    return static_cast<double>(step) / static_cast<double>(total_steps);
  }
};

using Schedule = std::function<double(const SchedulePoint&)>;

/// Multiplies the rate by `factor` every `epochs` epochs, like PyTorch's StepLR.
inline Schedule step_decay(Index epochs, double factor) {
  require_at_least("the epochs between decays", epochs, 1);
  require_positive("the decay factor", factor);
  return [=](const SchedulePoint& at) {
    const Index decays = at.epoch / epochs;
    return std::pow(factor, static_cast<double>(decays));
  };
}

/// Falls in a straight line from 1 to 0.
inline Schedule linear_decay() {
  return [](const SchedulePoint& at) { return 1 - at.fraction(); };
}

/// Falls from 1 to 0 along half a cosine, like PyTorch's CosineAnnealingLR stepped per batch.
inline Schedule cosine_decay() {
  return
      [](const SchedulePoint& at) { return (1 + std::cos(std::numbers::pi * at.fraction())) / 2; };
}

/// Scales `schedule` by a ramp that rises to 1 over the first `share` of the steps.
inline Schedule with_warm_up(double share, const Schedule& schedule) {
  require_probability("the warm-up share", share);
  return [=](const SchedulePoint& at) {
    const double ramp = share * static_cast<double>(at.total_steps);
    const auto next = static_cast<double>(at.step + 1);
    return (next < ramp ? next / ramp : 1) * (schedule ? schedule(at) : 1);
  };
}

}  // namespace bifolio::nn
