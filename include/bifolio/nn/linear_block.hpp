// A convolution or dense layer fused with the ReLU, max-pool and dropout behind it.
// A group of samples goes through all of them while it is in cache, and outputs that the pool would
// discard are never computed.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "bifolio/kernels/winograd.hpp"
#include "bifolio/nn/layers/dropout.hpp"
#include "bifolio/nn/layers/linear.hpp"
#include "bifolio/nn/layers/pooling.hpp"

namespace bifolio::nn {

template <class T>
struct FusedLayers {
  const Linear<T>* linear = nullptr;
  bool relu = false;
  const MaxPool<T>* pool = nullptr;
  const Dropout<T>* dropout = nullptr;  ///< Only together with `relu`.
};

/// The forward pass alone, so that a program that only predicts compiles no backward kernel.
template <class T>
class LinearBlock : public Operation<T> {
 public:
  [[gnu::cold]] LinearBlock(const FusedLayers<T>& layers, Index max_batch)
      : layers_(layers),
        pooling_(cropped_pooling(layers)),
        window_(cropped_window(layers, pooling_)),
        convolution_(window_, kernels::Direction::forward, max_batch),
        group_(convolution_.group()) {
    // The layer's own window decides, since all plans share the transformed weights.
    const kernels::Window whole = layers.linear->window().folded();
    const Extent points = kernels::winograd_points<T>(whole);
    if (points.area() == 1 || whole.taps() != window_.taps()) return;
    winograd_.emplace(window_, points);
    group_ = std::min(winograd_->group(), max_batch);
    static_cast<void>(weights(1));  // Now, so that prediction allocates nothing.
  }

  [[nodiscard]] Index memo_size() const override { return pooled() ? pooling_.output().size() : 0; }
  [[nodiscard]] Index scratch_size() const override {
    if (!winograd_) return maps_size();
    return maps_size() + winograd_->scratch_size() +
           (winograd_->has_few_weights() ? winograd_->weights_size() : 0);
  }

  void forward(Forward<T>& pass) const override {
    if (pooled() || winograd_) {
      run_groups(pass);
      return;
    }
    convolution_.run(pass.input.data(), layers_.linear->weights(),
                     {layers_.linear->bias(), layers_.relu}, pass.output.data(), pass.samples(),
                     pass.threads);
    if (!drops(pass.training)) return;
    parallel_ranges(pass.samples(), pass.output.cols() / 2, pass.threads, [&](Range samples) {
      layers_.dropout->drop(pass.random, samples, pass.output.data(), pass.output.data());
    });
  }

  void backward(Backward<T>& /*pass*/) const override { fail("this plan is for prediction"); }

 protected:
  [[nodiscard]] bool pooled() const { return layers_.pool != nullptr; }
  [[nodiscard]] bool drops(bool training) const { return training && layers_.dropout != nullptr; }

  FusedLayers<T> layers_;
  kernels::Window pooling_;
  kernels::Window window_;
  kernels::Convolution<T> convolution_;

 private:
  // The pool's window, over just the rows and columns that it reads.
  static kernels::Window cropped_pooling(const FusedLayers<T>& layers) {
    if (layers.pool == nullptr) return {};
    kernels::Window pooling = layers.pool->window();
    for (kernels::Axis* axis : {&pooling.y, &pooling.x}) {
      axis->input = std::min(axis->input, axis->reach() - axis->before);
    }
    return pooling;
  }

  static kernels::Window cropped_window(const FusedLayers<T>& layers,
                                        const kernels::Window& pooling) {
    kernels::Window window = layers.linear->window();
    if (layers.pool != nullptr) {
      window.y.output = pooling.y.input;
      window.x.output = pooling.x.input;
    }
    return window.folded();
  }

  // The room for a group's maps ahead of the pool.
  [[nodiscard]] Index maps_size() const {
    return pooled() ? round_up(group_ * window_.output().size(), 64) : 0;
  }

  [[nodiscard]] const T* weights(int threads) const {
    const Parameter<T>& weight = layers_.linear->parameters()[0];
    if (!winograd_) return weight.data();
    return weight.derived().get(winograd_->weights_size(), [&](T* transformed) {
      winograd_->transform_weights(weight.data(), kernels::Direction::forward, transformed,
                                   threads);
    });
  }

  void run_groups(Forward<T>& pass) const {
    const int threads =
        threads_for(pass.samples() * convolution_.cycles_per_sample(), pass.threads);
    const bool own_weights = pass.training && winograd_ && winograd_->has_few_weights();
    const T* const shared = own_weights ? nullptr : weights(pass.threads);
    const Index parts =
        count_groups(pass.samples(), own_weights ? pass.samples() : group_, threads);
    parallel_for(parts, threads, [&](Index part, int thread) {
      T* const scratch = pass.scratch + thread * scratch_size();
      const T* w = shared;
      if (own_weights) {
        T* const own = scratch + maps_size() + winograd_->scratch_size();
        winograd_->transform_weights(layers_.linear->weights(), kernels::Direction::forward, own,
                                     1);
        w = own;
      }
      const Range samples = split(pass.samples(), parts, part);
      for (Index first = samples.begin; first < samples.end; first += group_) {
        run_group(pass, w, {first, std::min(first + group_, samples.end)}, scratch);
      }
    });
  }

  void run_group(Forward<T>& pass, const T* w, Range samples, T* scratch) const {
    std::array<Index, kernels::Convolution<T>::max_group> heights;
    const bool masked = pooled() && layers_.pool->masks_padding();
    for (Index n = 0; masked && n < samples.size(); ++n) {
      heights[n] = layers_.linear->real_rows(pass.input_rows[samples.begin + n]);
    }
    const Index* const rows = masked ? heights.data() : nullptr;
    const T* const in = row_start(pass.input, samples.begin);
    T* maps = pooled() ? scratch : row_start(pass.output, samples.begin);
    // ReLU and the maximum commute, and there are fewer values after the pool.
    const kernels::Epilogue<T> epilogue{layers_.linear->bias(), layers_.relu && !pooled()};
    if (winograd_) {
      winograd_->run(in, w, epilogue, maps, samples.size(), rows, scratch + maps_size());
    } else {
      convolution_.run_group(in, w, epilogue, maps, samples.size(), rows);
    }
    for (Index n = samples.begin; pooled() && n < samples.end; ++n) {
      T* const winners = pass.memo != nullptr ? pass.memo + n * memo_size() : nullptr;
      kernels::max_pool(pooling_, maps, masked ? heights[n - samples.begin] : window_.y.output,
                        layers_.relu, row_start(pass.output, n), winners);
      maps += window_.output().size();
    }
    if (drops(pass.training)) {
      layers_.dropout->drop(pass.random, samples, pass.output.data(), pass.output.data());
    }
  }

  std::optional<kernels::Winograd<T>> winograd_;
  Index group_;  // The most samples that go through together.
};

}  // namespace bifolio::nn
