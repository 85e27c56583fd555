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
    transpose_samples(pass.samples(), pass.threads, pass.input.data(), map.pixels(), map.channels,
                      pass.output.data());
  }

  // dx[p, c] = dy[c · pixels + p]
  void backward(Backward<T>& pass) const override {
    const Shape map = this->input_shape();
    transpose_samples(pass.samples(), pass.threads, pass.output_gradient.data(), map.channels,
                      map.pixels(), pass.input_gradient.data());
  }

 protected:
  Shape build(Shape input) override { return {.channels = input.size()}; }

 private:
  static void transpose_samples(Index count, int threads, const T* in, Index rows, Index columns,
                                T* out) {
    const Index size = rows * columns;
    parallel_ranges(count, size, threads, [&](Range samples) {
      for (Index n = samples.begin; n < samples.end; ++n) {
        for (Index c = 0; c < columns; ++c) {
          for (Index r = 0; r < rows; ++r)
            out[n * size + c * rows + r] = in[n * size + r * columns + c];
        }
      }
    });
  }
};

}  // namespace bifolio::nn
