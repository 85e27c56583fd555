// A forward pass that remembers its activations, and the chain rule run back through them.
// Use it directly to train with a loss of your own; Trainer adds the built-in losses.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "bifolio/nn/sequential.hpp"
#include "bifolio/nn/trainable_block.hpp"

namespace bifolio::nn {

template <class T>
class Backpropagation {
 public:
  /// Through the first `layers` layers of a network, which must outlive this.
  [[gnu::cold]] Backpropagation(const Sequential<T>& net, Index layers, int threads)
      : plan_(Planner<T, TrainableBlock<T>>::plan(net.layers(), layers, net.input_shape(),
                                                  kernels::Convolution<T>::max_group)),
        threads_(resolve_threads(threads)),
        slot_gradients_(plan_.slots.size()) {
    for (const auto& [name, parameter] : net.parameters()) {
      gradients_.emplace_back().values.resize(parameter->sparse ? 0 : parameter->storage().size());
    }
  }

  /// Returns the outputs. The inputs must stay in place until backward() is done.
  /// With `training`, dropout is on and draws from `random`.
  ConstMatrixView<T> forward(const DataView& inputs, bool training, const Random& random) {
    const DataView samples = inputs.with_width(plan_.slots[0].size(), "the input");
    require_at_least("the batch size", samples.rows(), 1);
    settings_ = {training, random, threads_};
    state_.reserve(plan_, samples.rows(), threads_, true);
    return state_.run(plan_, samples, 0, settings_);
  }

  /// Where to write the loss's gradient with respect to the outputs.
  MatrixView<T> output_gradient() { return slot_gradient(plan_.output); }
  /// The gradient with respect to the inputs, after backward(true).
  MatrixView<T> input_gradient() { return slot_gradient(0); }
  /// One per parameter, in the order of Sequential::parameters().
  [[nodiscard]] std::span<const Gradient<T>> gradients() const { return gradients_; }

  void backward(bool to_input = false) {
    find_needed_slots(to_input);
    written_.assign(plan_.slots.size(), false);
    for (Index s = std::ssize(plan_.steps) - 1; s >= 0; --s) {
      if (needed_[plan_.steps[s].output]) backward_step(s);
    }
  }

 private:
  // A slot needs a gradient if something trainable comes before it.
  void find_needed_slots(bool to_input) {
    needed_.assign(plan_.slots.size(), false);
    needed_[0] = to_input;
    for (const auto& step : plan_.steps) {
      const bool trains = std::ranges::any_of(parameters_of(step), &Parameter<T>::trainable);
      if (trains || needed_[step.input]) needed_[step.output] = true;
    }
  }

  void backward_step(Index s) {
    const auto& step = plan_.steps[s];
    const std::size_t parameters = parameters_of(step).size();
    if (parameters == 0 && !needed_[step.input]) return;
    const Index size = plan_.slots[step.input].size();
    // Where branches share an input, their gradients add up.
    const bool adds = written_[step.input];
    T* dx = nullptr;
    if (needed_[step.input]) {
      dx = adds ? grow(addend_, state_.samples() * size) : slot_gradient(step.input).data();
      written_[step.input] = true;
    }
    Backward<T> pass{.input = state_.values(plan_, step.input),
                     .output = state_.values(plan_, step.output),
                     .output_gradient = slot_gradient(step.output),
                     .input_gradient = {dx, dx != nullptr ? state_.samples() : 0, size},
                     .gradients = std::span(gradients_).subspan(step.first_parameter, parameters),
                     .training = settings_.training,
                     .random = settings_.random.fork(step.random_key),
                     .threads = threads_,
                     .memo = state_.memo(s),
                     .scratch = scratch_};
    step.operation->backward(pass);
    if (!adds) return;
    T* const total = slot_gradient(step.input).data();
    parallel_ranges(state_.samples(), size / 4, threads_, [&](Range part) {
      MatrixView<T>(total + part.begin * size, part.size(), size) +=
          MatrixView<T>(dx + part.begin * size, part.size(), size);
    });
  }

  static std::span<const Parameter<T>> parameters_of(const typename Plan<T>::Step& step) {
    if (step.layers.empty()) return {};
    return step.layers.front()->parameters();
  }

  MatrixView<T> slot_gradient(Index slot) {
    const Index size = plan_.slots[slot].size();
    const Index spare = kernels::Vector<T>::size;  // weight_gradient reads whole vectors.
    return {grow(slot_gradients_[slot], state_.samples() * size + spare), state_.samples(), size};
  }

  Plan<T> plan_;
  int threads_;
  ForwardState<T> state_;
  typename ForwardState<T>::Settings settings_;
  std::vector<Buffer<T>> slot_gradients_;
  std::vector<Gradient<T>> gradients_;
  std::vector<bool> needed_;
  std::vector<bool> written_;
  Buffer<T> addend_;
  kernels::BackwardScratch<T> scratch_;
};

}  // namespace bifolio::nn
