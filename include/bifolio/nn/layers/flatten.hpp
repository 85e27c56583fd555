// Turns a map into a vector, one channel after another, as PyTorch does: y[c · pixels + p] = x[p,
// c]. Ahead of a Dense layer it costs nothing, since the weights are stored in the map's order
// instead.
#pragma once

#include "bifolio/nn/layer.hpp"

namespace bifolio::nn {

template <class T = float>
class Flatten : public Layer<T> {
 public:
  [[nodiscard, gnu::cold]] Description describe() const override { return {"flatten"}; }

  void forward(Forward<T>& pass) const override {
    const Shape map = this->input_shape();
    transpose_samples(pass, pass.input.data(), map.pixels(), map.channels, pass.output.data());
  }

  // dx[p, c] = dy[c · pixels + p]
  void backward(Backward<T>& pass) const override {
    const Shape map = this->input_shape();
    transpose_samples(pass, pass.output_gradient.data(), map.channels, map.pixels(),
                      pass.input_gradient.data());
  }

 protected:
  Shape build(Shape input) override { return {.channels = input.size()}; }

 private:
  template <class Pass>
  static void transpose_samples(const Pass& pass, const T* in, Index rows, Index columns, T* out) {
    const Index size = rows * columns;
    parallel_ranges(pass.samples(), size, pass.threads, [&](Range samples) {
      for (Index n = samples.begin; n < samples.end; ++n) {
        MatrixView<T>(out + n * size, columns, rows) =
            ConstMatrixView<T>(in + n * size, rows, columns).transpose();
      }
    });
  }
};

}  // namespace bifolio::nn
