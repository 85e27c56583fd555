// Activations that act on each value alone. Each derivative is written in terms of the output y.
#pragma once

#include "bifolio/kernels/vector.hpp"
#include "bifolio/nn/layer.hpp"

namespace bifolio::nn {

/// A layer made from Function::value(x) and Function::gradient(y, dy), which work on vectors.
template <class T, class Function>
class Activation : public Layer<T> {
 public:
  [[nodiscard, gnu::cold]] Description describe() const override { return {Function::kind}; }
  [[nodiscard]] bool is_elementwise() const override { return true; }

  void forward(Forward<T>& pass) const override {
    for_each_part(pass.input.size(), pass.threads, [&](Index first, Index count) {
      const T* const x = pass.input.data() + first;
      T* const y = pass.output.data() + first;
      kernels::for_each_vector<T>(
          count, [=](auto lanes) { lanes.store(y, Function::value(lanes.load(x))); });
    });
  }

  void backward(Backward<T>& pass) const override {
    for_each_part(pass.input.size(), pass.threads, [&](Index first, Index count) {
      const T* const y = pass.output.data() + first;
      const T* const dy = pass.output_gradient.data() + first;
      T* const dx = pass.input_gradient.data() + first;
      kernels::for_each_vector<T>(count, [=](auto lanes) {
        lanes.store(dx, Function::gradient(lanes.load(y), lanes.load(dy)));
      });
    });
  }

 private:
  template <class Body>
  static void for_each_part(Index count, int threads, const Body& body) {
    parallel_ranges(count, 1, threads, [&](Range part) { body(part.begin, part.size()); });
  }
};

/// y = max(x, 0)
template <class T = float>
struct Relu : Activation<T, Relu<T>> {
  using V = kernels::Vector<T>;
  static constexpr const char* kind = "relu";

  static V value(V x) { return relu(x); }
  // dx = dy where y > 0
  static V gradient(V y, V dy) { return if_less(V::zero(), y, dy, V::zero()); }
};

/// y = tanh x
template <class T = float>
struct Tanh : Activation<T, Tanh<T>> {
  using V = kernels::Vector<T>;
  static constexpr const char* kind = "tanh";

  static V value(V x) { return nan_or(x, tanh(x)); }
  // dx = dy · (1 − y²)
  static V gradient(V y, V dy) { return dy * (V::all(1) - y * y); }
};

/// y = 1 / (1 + e⁻ˣ)
template <class T = float>
struct Sigmoid : Activation<T, Sigmoid<T>> {
  using V = kernels::Vector<T>;
  static constexpr const char* kind = "sigmoid";

  static V value(V x) {
    const V limit = V::all(sizeof(T) == 4 ? 60 : 500);  // Keeps e⁻ˣ and y finite and normal.
    return nan_or(x, V::all(1) / (V::all(1) + exp(clamp(V::zero() - x, V::zero() - limit, limit))));
  }
  // dx = dy · y · (1 − y)
  static V gradient(V y, V dy) { return dy * y * (V::all(1) - y); }
};

}  // namespace bifolio::nn
