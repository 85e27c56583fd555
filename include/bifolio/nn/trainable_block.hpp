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
    }
  }

  void backward(Backward<T>& pass) const override {
    kernels::BackwardScratch<T>& scratch = pass.scratch;
    T* const dy = pass.output_gradient.data();
    T* const dw = pass.gradients[0].values.data();
    T* const dx = pass.input_gradient.data();
    const T* const weights = layers_.linear->weights();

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
      sparse_->run({pass.input.data(), weights, dy, pass.memo, pass.samples(), dw, dx}, scratch,
                   pass.threads);
    } else if (reversed_) {
      const T* const dz = this->pooled() ? unpool(pass) : dy;
      // dw = xᵀ · dz
      kernels::weight_gradient(convolution_, pass.input.data(), dz, pass.samples(), dw,
                               scratch.partial_sums, pass.threads);
      if (!pass.needs_input_gradient()) return;
      // dx = dz · wᵀ
      T* const transposed = grow(scratch.transposed_weights, reversed_->panels().size());
      kernels::transpose(convolution_.panels(), weights, reversed_->panels(), transposed,
                         pass.threads);
      reversed_->run(dz, transposed, {}, dx, pass.samples(), pass.threads);
    }
  }

 private:
  // The gradient of the convolution's own output, zeros and all.
  const T* unpool(Backward<T>& pass) const {
    const Index size = window_.output().size();
    T* const dz = grow(pass.scratch.maps, pass.samples() * size + kernels::Vector<T>::size);
    parallel_ranges(pass.samples(), size, pass.threads, [&](Range samples) {
      for (Index n = samples.begin; n < samples.end; ++n) {
        kernels::max_pool_backward(pooling_, &pass.output_gradient(n, 0),
                                   pass.memo + n * this->memo_size(), dz + n * size);
      }
    });
    return dz;
  }

  std::optional<kernels::SparseBackward<T>> sparse_;
  std::optional<kernels::Convolution<T>> reversed_;
};

}  // namespace bifolio::nn
