// The backward pass of a fused block. y > 0 tells which values ReLU and dropout let through, so no
// mask is stored. Behind a pool the few non-zero gradients are visited one by one, if that is
// cheaper.
#pragma once

#include <optional>

#include "bifolio/kernels/sparse_backward.hpp"
#include "bifolio/kernels/weight_gradient.hpp"
#include "bifolio/nn/linear_block.hpp"

namespace bifolio::nn {

template <class T>
class TrainableBlock : public LinearBlock<T> {
  using Block = LinearBlock<T>;
  using Block::convolution_;
  using Block::layers_;
  using Block::pooling_;
  using Block::window_;

 public:
  [[gnu::cold]] TrainableBlock(const FusedLayers<T>& layers, Index max_batch)
      : Block(layers, max_batch) {
    const Index cells = pooling_.output().pixels();
    const double density = layers.dropout != nullptr ? 1 - layers.dropout->rate() : 1;
    if (this->pooled() && kernels::SparseBackward<T>::pays(window_, cells, density)) {
      sparse_.emplace(window_, cells);
    } else {
      reversed_.emplace(window_, kernels::Direction::backward, max_batch);
      const Extent points = kernels::winograd_points<T>(window_.reversed());
      if (points.area() > 1) reversed_winograd_.emplace(window_.reversed(), points);
    }
  }

  void backward(Backward<T>& pass) const override {
    kernels::BackwardScratch<T>& scratch = pass.scratch;
    T* const dy = pass.output_gradient.data();

    // dy ← dy · scale where y > 0, else 0;  dbias = Σ dy
    const T scale =
        this->drops(pass.training) ? kernels::dropout_scale<T>(layers_.dropout->rate()) : 1;
    T* const dbias = pass.gradients.size() > 1
                         ? pass.gradients[1].values.data()
                         : grow(scratch.maps, window_.filters + kernels::Vector<T>::size);
    kernels::gate_and_sum(layers_.relu ? pass.output.data() : nullptr, scale, dy,
                          pass.output.size() / window_.filters, window_.filters, dbias,
                          scratch.partial_sums, pass.threads);

    if (sparse_) {
      sparse_->run({pass.input.data(), layers_.linear->weights(), dy, pass.memo, pass.samples(),
                    pass.gradients[0].values.data(), pass.input_gradient.data()},
                   scratch, pass.threads);
    } else {
      dense_backward(pass);
    }
  }

 private:
  // dz is the gradient of the convolution's own output, zeros and all. If only dw needs it, it is
  // made a group at a time, and never leaves the cache.
  void dense_backward(Backward<T>& pass) const {
    const Index size = window_.output().size();
    const bool by_group = this->pooled() && !pass.needs_input_gradient();
    const Index group = std::min(convolution_.group(), pass.samples());
    const Index stride = round_up(group * size + kernels::Vector<T>::size, 64);
    T* dz = pass.output_gradient.data();
    if (by_group) {
      dz = grow(pass.scratch.maps, pass.threads * stride);
    } else if (this->pooled()) {
      dz = grow(pass.scratch.maps, pass.samples() * size + kernels::Vector<T>::size);
      parallel_ranges(pass.samples(), size, pass.threads,
                      [&](Range samples) { unpool(pass, samples, dz + samples.begin * size); });
    }
    const auto dz_of = [&](Range samples, int thread) {
      return by_group ? unpool(pass, samples, dz + thread * stride) : dz + samples.begin * size;
    };
    // dw = xᵀ · dz
    kernels::weight_gradient(convolution_, pass.input.data(), dz_of, pass.samples(),
                             pass.gradients[0].values.data(), pass.scratch.partial_sums,
                             pass.threads);
    if (pass.needs_input_gradient()) input_gradient(pass, dz);
  }

  // dx = dz · wᵀ
  void input_gradient(Backward<T>& pass, const T* dz) const {
    kernels::BackwardScratch<T>& scratch = pass.scratch;
    T* const dx = pass.input_gradient.data();
    const kernels::Convolution<T>& reversed = reversed_.value();
    T* const transposed = grow(scratch.transposed_weights, reversed.panels().size());
    kernels::transpose(convolution_.panels(), layers_.linear->weights(), reversed.panels(),
                       transposed, pass.threads);
    if (!reversed_winograd_) {
      reversed.run(dz, transposed, {}, dx, pass.samples(), pass.threads);
      return;
    }
    const kernels::Winograd<T>& winograd = *reversed_winograd_;
    T* const weights = grow(scratch.transformed_weights, winograd.weights_size());
    winograd.transform_weights(transposed, kernels::Direction::backward, weights, pass.threads);
    const int threads = threads_for(pass.samples() * reversed.cycles_per_sample(), pass.threads);
    T* const tiles = grow(scratch.tiles, threads * winograd.scratch_size());
    const Index groups = count_groups(pass.samples(), winograd.group(), threads);
    parallel_for(groups, threads, [&](Index group, int thread) {
      const Range part = split(pass.samples(), groups, group);
      winograd.run(dz + part.begin * reversed.from().size(), weights, {},
                   dx + part.begin * reversed.to().size(), part.size(), nullptr,
                   tiles + thread * winograd.scratch_size());
    });
  }

  BIFOLIO_OUT_OF_LINE T* unpool(const Backward<T>& pass, Range samples, T* dz) const {
    for (Index n = samples.begin; n < samples.end; ++n) {
      const Index at = n * this->memo_size();
      kernels::max_pool_backward(pooling_, pass.output_gradient.data() + at, pass.memo + at,
                                 dz + (n - samples.begin) * window_.output().size());
    }
    return dz;
  }

  std::optional<kernels::SparseBackward<T>> sparse_;
  std::optional<kernels::Convolution<T>> reversed_;
  std::optional<kernels::Winograd<T>> reversed_winograd_;
};

}  // namespace bifolio::nn
