// y[c] = exp(x[c]) / Σ exp(x), over the channels of each pixel.
// As a network's last layer it is fused with cross-entropy in training (see loss.hpp).
#pragma once

#include "bifolio/kernels/softmax.hpp"
#include "bifolio/nn/layer.hpp"

namespace bifolio::nn {

template <class T = float>
class Softmax : public Layer<T> {
 public:
  [[nodiscard, gnu::cold]] Description describe() const override { return {"softmax"}; }

  void forward(Forward<T>& pass) const override {
    for_each_pixel(pass.samples(), pass.threads, [&](Index at, Index channels) {
      kernels::softmax(pass.input.data() + at, channels, pass.output.data() + at);
    });
  }

  void backward(Backward<T>& pass) const override {
    for_each_pixel(pass.samples(), pass.threads, [&](Index at, Index channels) {
      using V = kernels::Vector<T>;
      const T* const y = pass.output.data() + at;
      const T* const dy = pass.output_gradient.data() + at;
      T* const dx = pass.input_gradient.data() + at;
      // dx = y · (dy − Σ y · dy)
      V sum = V::zero();
      kernels::for_each_vector<T>(
          channels, [&](auto lanes) { sum = multiply_add(lanes.load(y), lanes.load(dy), sum); });
      sum = V::all(sum.sum());
      kernels::for_each_vector<T>(
          channels, [&](auto lanes) { lanes.store(dx, lanes.load(y) * (lanes.load(dy) - sum)); });
    });
  }

 private:
  template <class Body>
  void for_each_pixel(Index samples, int threads, const Body& body) const {
    const Shape shape = this->input_shape();
    parallel_ranges(samples * shape.pixels(), 60 + shape.channels, threads, [&](Range pixels) {
      for (Index p = pixels.begin; p < pixels.end; ++p) body(p * shape.channels, shape.channels);
    });
  }
};

}  // namespace bifolio::nn
