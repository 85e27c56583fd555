// The memory of one forward pass, and the loop that runs a plan's steps through it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "bifolio/core/data_view.hpp"
#include "bifolio/nn/plan.hpp"

namespace bifolio::nn {

/// Converts one sample to T. Bytes are pixels: 0 … 255 becomes 0 … 1.
template <class T>
void copy_sample(const DataView& inputs, Index row, T* out) {
  inputs.copy_row(row, out, inputs.holds<std::uint8_t>() ? T{1} / 255 : T{1});
}

/// Throws if any of these samples, numbered from `first`, holds NaN or ±∞.
template <class T>
void require_finite_samples(const T* values, Index samples, Index size, Index first) {
  if (all_finite(values, samples * size)) return;
  Index i = 0;
  while (is_finite(values[i])) ++i;
  fail("value ", i % size, " of input sample ", first + i / size, " is ", values[i],
       "; it must be finite");
}

template <class T>
class ForwardState {
 public:
  struct Settings {
    bool training = false;
    Random random{0};
    int threads = 1;
  };

  /// Makes room for `samples`. With `keep_memos`, a backward pass can follow.
  void reserve(const Plan<T>& plan, Index samples, int threads, bool keep_memos) {
    grow(slots_, std::ssize(plan.slots));
    grow(memos_, std::ssize(plan.steps));
    capacity_ = samples;
    if (plan.masks_padding) grow(rows_, samples * std::ssize(plan.slots));
    for (std::size_t slot = 0; slot < plan.slots.size(); ++slot) {
      grow(slots_[slot], samples * plan.slots[slot].size());
    }
    for (std::size_t s = 0; s < plan.steps.size(); ++s) {
      const Operation<T>& operation = *plan.steps[s].operation;
      grow(scratch_, threads * operation.scratch_size());
      if (keep_memos) grow(memos_[s], samples * operation.memo_size());
    }
  }

  /// Runs the plan, and returns its output. `first` numbers the first sample in error messages.
  ConstMatrixView<T> run(const Plan<T>& plan, const DataView& inputs, Index first,
                         const Settings& settings) {
    load(inputs, first, settings.threads);
    if (plan.masks_padding) std::fill_n(rows(0), samples_, plan.slots[0].height);
    for (std::size_t s = 0; s < plan.steps.size(); ++s) {
      const auto& step = plan.steps[s];
      if (plan.masks_padding) count_real_rows(step);
      Forward<T> pass{
          .input = values(plan, step.input),
          .output = {slots_[step.output].data(), samples_, plan.slots[step.output].size()},
          .training = settings.training,
          .random = settings.random.fork(step.random_key),
          .threads = settings.threads,
          .memo = memos_[s].empty() ? nullptr : memos_[s].data(),
          .scratch = scratch_.data(),
          .input_rows = plan.masks_padding ? rows(step.input) : nullptr,
          .output_rows = plan.masks_padding ? rows(step.output) : nullptr};
      step.operation->forward(pass);
    }
    return values(plan, plan.output);
  }

  [[nodiscard]] Index samples() const { return samples_; }
  [[nodiscard]] const T* memo(Index step) const { return memos_[step].data(); }
  [[nodiscard]] ConstMatrixView<T> values(const Plan<T>& plan, Index slot) const {
    return {slot == 0 ? input_ : slots_[slot].data(), samples_, plan.slots[slot].size()};
  }

 private:
  // Reads the caller's memory in place if it can, and converts into slot 0 if not.
  void load(const DataView& inputs, Index first, int threads) {
    const Index size = inputs.columns();
    const T* const direct = inputs.contiguous<T>();
    samples_ = inputs.rows();
    input_ = direct != nullptr ? direct : slots_[0].data();
    parallel_ranges(samples_, size / 4, threads, [&](Range part) {
      for (Index n = part.begin; direct == nullptr && n < part.end; ++n) {
        copy_sample(inputs, n, slots_[0].data() + n * size);
      }
      if (inputs.holds_integers()) return;
      require_finite_samples(input_ + part.begin * size, part.size(), size, first + part.begin);
    });
  }

  Index* rows(Index slot) { return rows_.data() + slot * capacity_; }

  void count_real_rows(const typename Plan<T>::Step& step) {
    if (step.layers.empty()) return;
    for (Index n = 0; n < samples_; ++n) {
      Index count = rows(step.input)[n];
      for (const Module<T>* layer : step.layers) count = layer->real_rows(count);
      rows(step.output)[n] = count;
    }
  }

  std::vector<Buffer<T>> slots_;
  std::vector<Index> rows_;  // For each slot and sample, those that come from real tokens.
  Index capacity_ = 0;
  std::vector<Buffer<T>> memos_;
  Buffer<T> scratch_;
  const T* input_ = nullptr;
  Index samples_ = 0;
};

}  // namespace bifolio::nn
