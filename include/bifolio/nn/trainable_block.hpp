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
    const kernels::Convolution<T>& reversed = reversed_.value();
    const Index transposed_size = reversed.panels().size();
    // Writes wᵀ, and behind it Winograd's form. Returns the one to use.
    const auto prepare = [&](T* room, int threads) {
      kernels::transpose(convolution_.panels(), layers_.linear->weights(), reversed.panels(), room,
                         threads);
      if (!reversed_winograd_) return room;
      reversed_winograd_->transform_weights(room, kernels::Direction::backward,
                                            room + transposed_size, threads);
      return room + transposed_size;
    };
    T* const dx = pass.input_gradient.data();
    if (!reversed_winograd_) {
      const T* const w =
          prepare(grow(pass.scratch.transposed_weights, transposed_size), pass.threads);
      reversed.run(dz, w, {}, dx, pass.samples(), pass.threads);
      return;
    }
    const kernels::Winograd<T>& winograd = *reversed_winograd_;
    const int threads = threads_for(pass.samples() * reversed.cycles_per_sample(), pass.threads);
    const bool own_weights = winograd.has_few_weights();
    const Index room = transposed_size + winograd.weights_size();
    const T* const shared =
        own_weights ? nullptr : prepare(grow(pass.scratch.transposed_weights, room), pass.threads);
    const Index stride = winograd.scratch_size() + (own_weights ? room : 0);
    T* const tiles = grow(pass.scratch.tiles, threads * stride);
    const Index parts =
        count_groups(pass.samples(), own_weights ? pass.samples() : winograd.group(), threads);
    parallel_for(parts, threads, [&](Index part, int thread) {
      T* const scratch = tiles + thread * stride;
      const T* const w = own_weights ? prepare(scratch + winograd.scratch_size(), 1) : shared;
      const Range samples = split(pass.samples(), parts, part);
      winograd.run(dz + samples.begin * reversed.from().size(), w, {},
                   dx + samples.begin * reversed.to().size(), samples.size(), nullptr, scratch);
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
