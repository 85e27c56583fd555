// Compares backpropagation with central differences, (L(w + h) − L(w − h)) / 2h.
// Use it to test a layer of your own. Dropout is on, with one fixed mask.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "bifolio/nn/trainer.hpp"

namespace bifolio::nn {

struct GradientCheckOptions {
  LossOptions loss{};
  double step = 1e-6;  ///< h.
};

struct GradientCheck {
  /// The largest ‖analytic − numeric‖ / (‖analytic‖ + ‖numeric‖) of any tensor. Expect under 1e-6.
  double error = 0;
  std::string worst;  ///< That tensor's name, or "input".
};

/// Checks every trainable parameter, and the inputs unless they are integers. An embedding's
/// padding row has no gradient by definition, so leave padding out of these inputs.
inline GradientCheck check_gradients(Sequential<double> net, const DataView& inputs,
                                     const DataView& targets,
                                     const GradientCheckOptions& options = {}) {
  require_positive("step", options.step);
  const DataView samples = inputs.with_width(net.input_shape().size(), "the input");
  Matrix<double> x(samples.rows(), samples.columns());
  for (Index n = 0; n < x.rows(); ++n) copy_sample(samples, n, &x(n, 0));
  Trainer<double> trainer(net, Sgd(), {.loss = options.loss});
  trainer.compute_gradients(x, targets, true);
  const Matrix<double> input_gradient = trainer.input_gradient();

  // Along the value that set() changes, and which is now `start`.
  const auto slope = [&](double start, const auto& set) {
    set(start + options.step);
    const double above = trainer.compute_loss(x, targets).loss();
    set(start - options.step);
    const double below = trainer.compute_loss(x, targets).loss();
    set(start);
    return (above - below) / (2 * options.step);
  };
  GradientCheck result;
  const auto compare = [&](const std::string& name, const double* exact,
                           const std::vector<double>& slopes) {
    const Eigen::Map<const Eigen::VectorXd> analytic(exact, std::ssize(slopes));
    const Eigen::Map<const Eigen::VectorXd> numeric(slopes.data(), std::ssize(slopes));
    const double error =
        (analytic - numeric).norm() / std::max(analytic.norm() + numeric.norm(), 1e-3);
    if (!is_finite(error)) fail("the gradient of ", name, " is not finite");
    if (error >= result.error) result = {error, name};
  };

  const auto parameters = net.parameters();
  for (std::size_t p = 0; p < parameters.size(); ++p) {
    Parameter<double>& parameter = *parameters[p].parameter;
    if (!parameter.trainable) continue;
    std::vector<double> slopes;
    parameter.for_each_offset([&](Index at) {
      slopes.push_back(slope(parameter.data()[at], [&](double value) {
        parameter.edit([&](std::span<double> values) { values[at] = value; });
      }));
    });
    compare(parameters[p].name, parameter.unpack(trainer.gradients()[p]).data(), slopes);
  }
  if (!samples.holds_integers()) {
    std::vector<double> slopes(x.size());
    for (Index i = 0; i < x.size(); ++i)
      slopes[i] = slope(x.data()[i], [&](double value) { x.data()[i] = value; });
    compare("input", input_gradient.data(), slopes);
  }
  return result;
}

}  // namespace bifolio::nn
