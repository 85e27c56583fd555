// Conv2d and Dense. Both are y = bias + Σ x · w over a window; a dense layer's window is its whole
// input. They are computed, with the layers fused behind them, by LinearBlock.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "bifolio/nn/layer.hpp"
#include "bifolio/nn/padding.hpp"

namespace bifolio::nn {

template <class T>
class Linear : public Module<T> {
 public:
  [[nodiscard]] const kernels::Window& window() const { return window_; }
  [[nodiscard]] const T* weights() const { return this->parameters()[0].data(); }
  /// Null if the layer has no bias.
  [[nodiscard]] const T* bias() const {
    return this->parameters().size() > 1 ? this->parameters()[1].data() : nullptr;
  }

  /// Uniform weights of variance 1 / inputs (LeCun et al., 1998), and zero biases.
  void initialise(Random& random) override {
    Parameter<T>& weight = this->parameters()[0];
    weight.fill_uniform(random, std::sqrt(3.0 / static_cast<double>(weight.row_size())));
    for (Parameter<T>& offsets : this->parameters().subspan(1)) offsets.generate([] { return 0; });
  }

  [[nodiscard]] Index real_rows(Index rows) const override { return window_.y.outputs_for(rows); }

 protected:
  [[gnu::cold]] Shape declare_weights(const kernels::Window& window, std::vector<Index> shape,
                                      bool has_bias) {
    constexpr Index max_inputs = Index{1} << 24;  // Keeps offsets in a panel within 32 bits.
    require(window.taps() <= max_inputs / window.channels, "the kernel",
            Shape{window.y.taps, window.x.taps, window.channels}, "hold at most ", max_inputs,
            " values");
    window_ = window;
    this->declare({"weight", std::move(shape),
                   kernels::Panels::fit<T>(window.taps(), window.channels, window.filters)});
    if (has_bias) this->declare({"bias", {window.filters}});
    return window.output();
  }

 private:
  kernels::Window window_;
};

struct Conv2dOptions {
  Index filters = 0;
  Extent kernel{3, 3};
  Extent stride{1, 1};
  Padding padding = Padding::valid;
  Extent dilation{1, 1};
  bool bias = true;
};

/// Cross-correlation, as in PyTorch. Weight [filters, channels, kernel height, kernel width].
template <class T = float>
class Conv2d : public Linear<T> {
 public:
  explicit Conv2d(const Conv2dOptions& options) : options_(options) {}

  static Conv2d from(const Description& description) {
    return Conv2d({.filters = description.integer("filters"),
                   .kernel = description.extent("kernel"),
                   .stride = description.extent("stride"),
                   .padding = Padding::from(description),
                   .dilation = description.extent("dilation"),
                   .bias = description.integer("bias") != 0});
  }

  [[nodiscard, gnu::cold]] Description describe() const override {
    Description description{"conv2d", {{"filters", options_.filters}, {"bias", options_.bias}}};
    description.add_extent("kernel", options_.kernel);
    description.add_extent("stride", options_.stride);
    description.add_extent("dilation", options_.dilation);
    options_.padding.describe(description);
    return description;
  }

 protected:
  [[gnu::cold]] Shape build(Shape input) override {
    const auto& [filters, kernel, stride, padding, dilation, has_bias] = options_;
    require_between("filters", filters, 1, max_sample_size);
    return this->declare_weights(make_window(input, kernel, stride, dilation, padding, filters),
                                 {filters, input.channels, kernel.height, kernel.width}, has_bias);
  }

 private:
  Conv2dOptions options_;
};

/// A fully connected layer. Weight [units, inputs], with a map's inputs in Flatten's order.
template <class T = float>
class Dense : public Linear<T> {
 public:
  explicit Dense(Index units, bool has_bias = true) : units_(units), has_bias_(has_bias) {}

  static Dense from(const Description& description) {
    return Dense(description.integer("units"), description.integer("bias") != 0);
  }

  [[nodiscard, gnu::cold]] Description describe() const override {
    return {"dense", {{"units", units_}, {"bias", has_bias_}}};
  }

 protected:
  Shape build(Shape input) override {
    require_between("units", units_, 1, max_sample_size);
    return this->declare_weights(kernels::Window::over(input, units_), {units_, input.size()},
                                 has_bias_);
  }

 private:
  Index units_;
  bool has_bias_;
};

}  // namespace bifolio::nn
