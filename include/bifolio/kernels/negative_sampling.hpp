// One step of logistic regression between some input rows x and six output rows o, all at once:
//
//   g[i][j] = rate · s[j] · σ(−s[j] · x[i]·o[j])
//   x[i] += Σ_j g[i][j] · o[j]         o[j] += Σ_i g[i][j] · x[i]
//
// s is +1 for a true pair, −1 for noise, and 0 for an output that is not in use.
// Sharing the outputs turns word2vec's dot products into small matrix products that stay in
// registers (Ji, Satish, Li and Dubey, 2016). Rows are padded with zeros to whole vectors.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "bifolio/kernels/vector.hpp"

namespace bifolio::kernels {

template <class T>
class NegativeSampling {
  using V = Vector<T>;

 public:
  static constexpr int outputs = 6;
  static constexpr int max_inputs = 16;
  using Outputs = std::array<T*, outputs>;

  /// s[j], repeated for each input.
  struct Signs {
    alignas(64) std::array<T, round_up(Index{outputs} * max_inputs, V::size)> values{};

    Signs(int true_outputs, int noise_outputs) {
      for (int k = 0; k < outputs * max_inputs; ++k) {
        if (k % outputs < true_outputs + noise_outputs)
          values[k] = k % outputs < true_outputs ? 1 : -1;
      }
    }
  };

  explicit NegativeSampling(Index row_size) : row_size_(row_size) {}

  /// Takes at most max_inputs rows. Returns the loss before the step, −Σ log σ(s · x·o), in lanes.
  V step(std::span<T* const> x, const Outputs& o, const Signs& signs, T rate) {
    const Index count = std::ssize(x);
    Index i = 0;
    for (; i + at_once <= count; i += at_once) dot_products<at_once>(&x[i], o, &g_[i * outputs]);
    if (i < count) dot_products<1>(&x[i], o, &g_[i * outputs]);
    const V loss = gradients(count * outputs, signs, rate);
    update(x, o);
    return loss;
  }

 private:
  static constexpr int at_once = vector_registers == 32 ? 2 : 1;

  template <int Inputs>
  [[gnu::always_inline]] void dot_products(T* const* x, const Outputs& o, T* logits) const {
    std::array<V, std::size_t{Inputs} * outputs> sums;
    BIFOLIO_UNROLL
    for (int k = 0; k < Inputs * outputs; ++k) sums[k] = V::zero();
    for (Index d = 0; d < row_size_; d += V::size) {
      BIFOLIO_UNROLL
      for (int k = 0; k < Inputs * outputs; ++k) {
        sums[k] = multiply_add(V::load(x[k / outputs] + d), V::load(o[k % outputs] + d), sums[k]);
      }
    }
    V::store_sums(sums, logits);
  }

  // Turns the logits in g_ into gradients.
  V gradients(Index count, const Signs& signs, T rate) {
    // The loss is Σ log(1 + odds). One logarithm serves six terms, whose product this limit keeps
    // within a float.
    const V limit = V::all(14);
    const V one = V::all(1);
    V loss = V::zero();
    for (Index k = 0; k < count;) {
      V product = one;
      for (const Index end = std::min(k + 6 * V::size, count); k < end; k += V::size) {
        const V sign = V::load(&signs.values[k], std::min(V::size, count - k));
        const V margin = clamp(sign * V::load(&g_[k]), V::zero() - limit, limit);
        const V odds_against = abs(sign) * exp(V::zero() - margin);
        (V::all(rate) * sign * odds_against / (one + odds_against)).store(&g_[k]);
        product = product * (one + odds_against);
      }
      loss = loss + log(product);
    }
    return loss;
  }

  void update(std::span<T* const> x, const Outputs& o) const {
    const Outputs rows = o;
    const Index row_size = row_size_;
    for (Index d = 0; d < row_size; d += V::size) {
      std::array<V, outputs> before;
      std::array<V, outputs> change;
      BIFOLIO_UNROLL
      for (int j = 0; j < outputs; ++j) {
        before[j] = V::load(rows[j] + d);
        change[j] = V::zero();
      }
      const T* g = g_.data();
      for (T* const row : x) {
        const V input = V::load(row + d);
        V moved = input;
        BIFOLIO_UNROLL
        for (int j = 0; j < outputs; ++j) {
          const V gradient = V::all(g[j]);
          moved = multiply_add(gradient, before[j], moved);
          change[j] = multiply_add(gradient, input, change[j]);
        }
        moved.store(row + d);
        g += outputs;
      }
      // Loaded again, since two outputs may be the same row.
      BIFOLIO_UNROLL
      for (int j = 0; j < outputs; ++j) (V::load(rows[j] + d) + change[j]).store(rows[j] + d);
    }
  }

  Index row_size_;
  alignas(64) std::array<T, std::size_t{outputs} * max_inputs + 2 * V::size> g_{};
};

}  // namespace bifolio::kernels
