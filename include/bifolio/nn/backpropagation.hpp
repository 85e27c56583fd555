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
      : plan_(Planner<T>::template plan<TrainableBlock<T>>(net.layers(), layers, net.input_shape(),
                                                           kernels::Convolution<T>::max_group)),
        threads_(resolve_threads(threads)),
        slots_(plan_.slots.size()) {
    const auto parameters = net.parameters();
    gradients_ = std::vector<Gradient<T>>(parameters.size());
    for (std::size_t p = 0; p < parameters.size(); ++p) {
      const Parameter<T>& parameter = *parameters[p].parameter;
      if (!parameter.sparse) grow(gradients_[p].values, std::ssize(parameter.storage()));
    }
  }

  /// Returns the outputs. The inputs must stay in place until backward() is done.
  /// With `training`, dropout is on and draws from `random`.
  ConstMatrixView<T> forward(const DataView& inputs, bool training, const Random& random) {
    const DataView samples = inputs.with_width(plan_.slots[0].size(), "the input");
    require_at_least("the batch size", samples.rows(), 1);
    // A step is some twenty parallel loops, and a small one is best left in one core's cache.
    const Index cycles = 3 * samples.rows() * plan_.cycles_per_sample + plan_.weights;
    settings_ = {training, random, threads_for(cycles / 20, threads_)};
    state_.reserve(plan_, samples.rows(), threads(), true);
    return state_.run(plan_, samples, 0, settings_);
  }

  /// The threads that the last batch was worth.
  [[nodiscard]] int threads() const { return settings_.threads; }

  /// Where to write the loss's gradient with respect to the outputs.
  MatrixView<T> output_gradient() { return slot_gradient(plan_.output); }
  /// The gradient with respect to the inputs, after backward(true).
  MatrixView<T> input_gradient() { return slot_gradient(0); }
  /// One per parameter, in the order of Sequential::parameters().
  [[nodiscard]] std::span<const Gradient<T>> gradients() const { return span_of(gradients_); }

  void backward(bool to_input = false) {
    find_needed_slots(to_input);
    for (Index s = std::ssize(plan_.steps) - 1; s >= 0; --s) {
      if (slots_[plan_.steps[s].output].needed) backward_step(s);
    }
  }

 private:
  struct Slot {
    Buffer<T> gradient;
    bool needed = false;
    bool written = false;
  };

  // A slot needs a gradient if something trainable comes before it.
  void find_needed_slots(bool to_input) {
    for (Slot& slot : slots_) slot.needed = slot.written = false;
    slots_[0].needed = to_input;
    for (const auto& step : plan_.steps) {
      bool& needed = slots_[step.output].needed;
      needed |= slots_[step.input].needed;
      for (const Parameter<T>& parameter : parameters_of(step)) needed |= parameter.trainable;
    }
  }

  void backward_step(Index s) {
    const auto& step = plan_.steps[s];
    const std::size_t parameters = parameters_of(step).size();
    if (parameters == 0 && !slots_[step.input].needed) return;
    const Index size = plan_.slots[step.input].size();
    // Where branches share an input, their gradients add up.
    const bool adds = slots_[step.input].written;
    T* dx = nullptr;
    if (slots_[step.input].needed) {
      dx = adds ? grow(addend_, state_.samples() * size) : slot_gradient(step.input).data();
      slots_[step.input].written = true;
    }
    Backward<T> pass{.input = state_.values(plan_, step.input),
                     .output = state_.values(plan_, step.output),
                     .output_gradient = slot_gradient(step.output),
                     .input_gradient = {dx, dx != nullptr ? state_.samples() : 0, size},
                     .gradients = span_of(gradients_).subspan(step.first_parameter, parameters),
                     .training = settings_.training,
                     .random = settings_.random.fork(step.random_key),
                     .threads = threads(),
                     .memo = state_.memo(s),
                     .scratch = scratch_};
    step.operation->backward(pass);
    if (!adds) return;
    T* const total = slot_gradient(step.input).data();
    parallel_ranges(state_.samples(), size / 4, threads(), [&](Range part) {
      kernels::add_to(total + part.begin * size, dx + part.begin * size, part.size() * size);
    });
  }

  static std::span<const Parameter<T>> parameters_of(const typename Plan<T>::Step& step) {
    if (step.layers.empty()) return {};
    return step.layers.front()->parameters();
  }

  MatrixView<T> slot_gradient(Index slot) {
    const Index size = plan_.slots[slot].size();
    const Index spare = kernels::Vector<T>::size;  // weight_gradient reads whole vectors.
    return {grow(slots_[slot].gradient, state_.samples() * size + spare), state_.samples(), size};
  }

  Plan<T> plan_;
  int threads_;
  ForwardState<T> state_;
  typename ForwardState<T>::Settings settings_;
  std::vector<Slot> slots_;
  std::vector<Gradient<T>> gradients_;
  Buffer<T> addend_;
  kernels::BackwardScratch<T> scratch_;
};

}  // namespace bifolio::nn
