// In training, y = x / (1 − rate) with probability 1 − rate, else 0. In prediction, y = x.
// Srivastava et al., 2014.
#pragma once

#include <algorithm>

#include "bifolio/kernels/dropout.hpp"
#include "bifolio/nn/layer.hpp"

namespace bifolio::nn {

template <class T = float>
class Dropout : public Layer<T> {
 public:
  explicit Dropout(double rate) : rate_(rate) {}

  static Dropout from(const Description& description) {
    return Dropout(description.number("rate"));
  }
  [[nodiscard, gnu::cold]] Description describe() const override {
    return {"dropout", {{"rate", rate_}}};
  }
  [[nodiscard]] bool is_elementwise() const override { return true; }
  [[nodiscard]] double rate() const { return rate_; }

  void forward(Forward<T>& pass) const override {
    drop_batch(pass, pass.input.data(), pass.output.data());
  }

  // dx = dy, through the same mask and scale
  void backward(Backward<T>& pass) const override {
    drop_batch(pass, pass.output_gradient.data(), pass.input_gradient.data());
  }

  /// Masks some samples of a batch. `in` and `out` point to the whole batch, and may be equal.
  void drop(const Random& random, Range samples, const T* in, T* out) const {
    const Index size = this->input_shape().size();
    for (Index n = samples.begin; n < samples.end; ++n) {
      kernels::dropout(in + n * size, size, rate_, random.fork(n).bits(), out + n * size);
    }
  }

 protected:
  Shape build(Shape input) override {
    require_probability("the dropout rate", rate_);
    return input;
  }

 private:
  template <class Pass>
  void drop_batch(const Pass& pass, const T* in, T* out) const {
    if (!pass.training) {
      std::copy_n(in, pass.input.size(), out);
      return;
    }
    parallel_ranges(pass.samples(), pass.input.cols() / 2, pass.threads,
                    [&](Range samples) { drop(pass.random, samples, in, out); });
  }

  double rate_;
};

}  // namespace bifolio::nn
