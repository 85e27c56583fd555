// A layer as a user would write it: y = scale · x, with one trained scale per value.
#pragma once

#include <bifolio/nn/layer.hpp>

namespace bifolio::test {

template <class T>
class Scale : public nn::Layer<T> {
 public:
  [[nodiscard]] nn::Description describe() const override { return {"scale"}; }
  void initialise(Random& random) override { this->parameters()[0].fill_uniform(random, 2); }

  void forward(nn::Forward<T>& pass) const override {
    pass.output = pass.input * scale().asDiagonal();
  }

  void backward(nn::Backward<T>& pass) const override {
    MatrixView<T>(pass.gradients[0].values.data(), 1, scale().size()) =
        pass.input.cwiseProduct(pass.output_gradient).colwise().sum();
    if (pass.needs_input_gradient())
      pass.input_gradient = pass.output_gradient * scale().asDiagonal();
  }

 protected:
  Shape build(Shape input) override {
    this->declare({"scale", {input.size()}});
    return input;
  }

 private:
  [[nodiscard]] Eigen::Map<const Eigen::VectorX<T>> scale() const {
    return {this->parameters()[0].data(), this->input_shape().size()};
  }
};

}  // namespace bifolio::test
