// What a layer is. To add one, derive from Layer<T> (see docs/networks.md).
//
// A layer holds options and parameters only. Everything that changes from batch to batch comes in
// through Forward and Backward, so one network can serve many threads at once.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "bifolio/core/random.hpp"
#include "bifolio/core/shape.hpp"
#include "bifolio/kernels/backward_scratch.hpp"
#include "bifolio/nn/description.hpp"
#include "bifolio/nn/parameter.hpp"

namespace bifolio::nn {

/// One batch on its way forward. Matrices have one sample per row.
template <class T>
struct Forward {
  ConstMatrixView<T> input;
  MatrixView<T> output;
  bool training;
  Random random;  ///< Differs by step and layer; fork it by sample.
  int threads;
  T* memo;     ///< memo_size() values per sample, kept for the backward pass. Null in prediction.
  T* scratch;  ///< scratch_size() values per thread.
  /// Per sample, the leading rows that come from real tokens. Null if no layer masks padding.
  const Index* input_rows;
  Index* output_rows;

  [[nodiscard]] Index samples() const { return input.rows(); }
};

/// The same batch on its way back.
template <class T>
struct Backward {
  ConstMatrixView<T> input;
  ConstMatrixView<T> output;
  MatrixView<T> output_gradient;     ///< May be overwritten.
  MatrixView<T> input_gradient;      ///< To be written, if needs_input_gradient().
  std::span<Gradient<T>> gradients;  ///< To be written: one per parameter, summed over the batch.
  bool training;
  Random random;  ///< The same as in the forward pass.
  int threads;
  const T* memo;
  kernels::BackwardScratch<T>& scratch;

  [[nodiscard]] Index samples() const { return input.rows(); }
  /// Always true for a layer without parameters.
  [[nodiscard]] bool needs_input_gradient() const { return input_gradient.data() != nullptr; }
};

/// A step of a planned network: one layer, or several fused.
template <class T>
class Operation {
 public:
  virtual ~Operation() = default;

  virtual void forward(Forward<T>& pass) const = 0;
  virtual void backward(Backward<T>& pass) const = 0;

  [[nodiscard]] virtual Index memo_size() const { return 0; }
  [[nodiscard]] virtual Index scratch_size() const { return 0; }
};

/// The part of a layer that a network stores: options, shapes and parameters.
template <class T>
class Module {
 public:
  using Scalar = T;

  Module() = default;
  [[gnu::cold]] Module(const Module&) = default;
  Module(Module&&) noexcept = default;
  Module& operator=(const Module&) = default;
  Module& operator=(Module&&) noexcept = default;
  [[gnu::cold]] virtual ~Module() = default;

  [[nodiscard]] virtual Description describe() const = 0;

  /// Sets the starting values of the parameters.
  virtual void initialise(Random& /*random*/) {}

  /// Whether each output depends on the input at the same place alone, wherever that is.
  [[nodiscard]] virtual bool is_elementwise() const { return false; }

  /// The output rows that come from real tokens, when the first `rows` input rows do.
  [[nodiscard]] virtual Index real_rows(Index rows) const {
    return output_.height == input_.height ? rows : output_.height;
  }

  /// Called once, when the layer joins a network.
  void connect(Shape input) {
    input_ = input;
    parameters_.clear();
    output_ = build(input);
    output_.check("the output");
  }

  [[nodiscard]] Shape input_shape() const { return input_; }
  [[nodiscard]] Shape output_shape() const { return output_; }
  [[nodiscard]] std::span<Parameter<T>> parameters() { return span_of(parameters_); }
  [[nodiscard]] std::span<const Parameter<T>> parameters() const { return span_of(parameters_); }

 protected:
  /// Checks the options against the input, declares the parameters, and returns the output shape.
  virtual Shape build(Shape input) { return input; }

  Parameter<T>& declare(Parameter<T> parameter) {
    return parameters_.emplace_back(std::move(parameter));
  }

 private:
  Shape input_;
  Shape output_;
  std::vector<Parameter<T>> parameters_;
};

/// A layer that computes its own forward and backward passes.
template <class T>
class Layer : public Module<T>, public Operation<T> {};

}  // namespace bifolio::nn
