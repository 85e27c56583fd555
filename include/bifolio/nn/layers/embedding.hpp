// y[t] = table[id[t]]. A text of n ids becomes an n × dimensions map with one channel, so a kernel
// of k × dimensions reads k words at a time.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "bifolio/nn/layer.hpp"

namespace bifolio::nn {

struct EmbeddingOptions {
  Index words = 0;  ///< Ids run from 0 to words − 1. At most 2²⁴.
  Index dimensions = 0;
  /// Fills texts up at the end. Its vector starts as zero and is never trained.
  std::optional<Index> padding_id{};
  bool frozen = false;
  double initial_range = 0.25;  ///< Random vectors start uniform in ± this (Kim, 2014).
};

/// Weight [words, dimensions]. Training updates only the rows that a batch uses.
template <class T = float>
class Embedding : public Layer<T> {
 public:
  explicit Embedding(const EmbeddingOptions& options) : options_(options) {}

  /// Starts from given vectors, one per row. `words` and `dimensions` are taken from them.
  Embedding(Matrix<T> vectors, const EmbeddingOptions& options)
      : options_(options), start_(std::move(vectors)) {
    options_.words = start_.rows();
    options_.dimensions = start_.cols();
  }

  static Embedding from(const Description& description) {
    const Index padding = description.integer("padding_id");
    return Embedding({.words = description.integer("words"),
                      .dimensions = description.integer("dimensions"),
                      .padding_id = padding < 0 ? std::nullopt : std::optional(padding),
                      .frozen = description.integer("frozen") != 0});
  }

  [[nodiscard, gnu::cold]] Description describe() const override {
    return {"embedding",
            {{"words", options_.words},
             {"dimensions", options_.dimensions},
             {"padding_id", padding_id()},
             {"frozen", options_.frozen}}};
  }

  void initialise(Random& random) override {
    Parameter<T>& table = this->parameters()[0];
    if (start_.size() == 0) {
      table.fill_uniform(random, options_.initial_range);
    } else {
      if (!all_finite(start_.data(), start_.size())) fail("the starting vectors must be finite");
      table.assign({start_.data(), static_cast<std::size_t>(start_.size())});
      start_ = {};
    }
    if (options_.padding_id) {
      table.edit([&](std::span<T> values) {
        std::fill_n(&values[padding_id() * options_.dimensions], options_.dimensions, T{0});
      });
    }
  }

  void forward(Forward<T>& pass) const override {
    const Index cycles = pass.input.cols() * (16 + options_.dimensions / 4);
    parallel_ranges(pass.samples(), cycles, pass.threads, [&](Range samples) {
      for (Index n = samples.begin; n < samples.end; ++n) {
        const Index length =
            look_up(row_start(pass.input, n), pass.input.cols(), row_start(pass.output, n));
        if (pass.output_rows != nullptr) pass.output_rows[n] = std::max<Index>(length, 1);
      }
    });
  }

  // dtable[id] = Σ dy[t] over the places t where id stands
  void backward(Backward<T>& pass) const override {
    if (pass.needs_input_gradient()) pass.input_gradient.setZero();
    Gradient<T>& gradient = pass.gradients[0];
    const std::vector<std::int32_t>& slots = list_rows(pass, gradient.rows);
    const Index dimensions = options_.dimensions;
    const Index rows = std::ssize(gradient.rows);
    gradient.values.resize(rows * dimensions);

    // Each thread owns some of the rows, and adds their terms in batch order.
    const int threads = threads_for(pass.output.size() / 2, pass.threads);
    parallel_for(threads, threads, [&](Index part, int) {
      const Range owned = split(rows, threads, part);
      std::fill_n(gradient.values.data() + owned.begin * dimensions, owned.size() * dimensions,
                  T{0});
      for (Index t = 0; t < pass.input.size(); ++t) {
        if (slots[t] < owned.begin || slots[t] >= owned.end) continue;
        kernels::add_to(gradient.values.data() + slots[t] * dimensions,
                        pass.output_gradient.data() + t * dimensions, dimensions);
      }
    });
  }

 protected:
  Shape build(Shape input) override {
    // Ids travel in the scalar type, and a float counts exactly up to 2²⁴.
    require_between("words", options_.words, 1, Index{1} << 24);
    require_between("dimensions", options_.dimensions, 1, max_sample_size);
    require_non_negative("initial_range", options_.initial_range);
    if (options_.padding_id) require_between("padding_id", padding_id(), 0, options_.words - 1);
    Parameter<T>& table = this->declare({"weight", {options_.words, options_.dimensions}});
    table.trainable = !options_.frozen;
    table.sparse = true;
    return {.height = input.size(), .width = options_.dimensions};
  }

 private:
  [[nodiscard]] Index padding_id() const { return options_.padding_id.value_or(-1); }

  [[nodiscard]] Index checked_id(T value) const {
    const bool in_range = value >= 0 && value < static_cast<T>(options_.words);
    require(in_range && static_cast<T>(static_cast<Index>(value)) == value, "an id", value,
            "be a whole number from 0 to ", options_.words - 1);
    return static_cast<Index>(value);
  }

  // Copies one text's vectors, and returns its length without the padding at its end.
  Index look_up(const T* ids, Index tokens, T* out) const {
    const T* const table = this->parameters()[0].data();
    const Index dimensions = options_.dimensions;
    Index length = 0;
    for (Index t = 0; t < tokens; ++t) {
      const Index id = checked_id(ids[t]);
      __builtin_prefetch(table + id * dimensions);
      __builtin_prefetch(table + id * dimensions + std::min<Index>(dimensions - 1, 31));
      if (id != padding_id()) length = t + 1;
    }
    for (Index t = 0; t < tokens; ++t, out += dimensions) {
      const T* const row = table + static_cast<Index>(ids[t]) * dimensions;
      kernels::for_each_vector<T>(dimensions,
                                  [=](auto lanes) { lanes.store(out, lanes.load(row)); });
    }
    return length;
  }

  // Fills `rows` with the batch's distinct ids, and returns each token's place among them (−1 for
  // padding). The hash table is sized by the batch, so a large vocabulary costs nothing.
  const std::vector<std::int32_t>& list_rows(Backward<T>& pass, std::vector<Index>& rows) const {
    const Index tokens = pass.input.size();
    const auto buckets = std::bit_ceil(static_cast<std::uint64_t>(2 * tokens));
    std::vector<std::int32_t>& slots = pass.scratch.indices;
    slots.assign(tokens + buckets, -1);
    std::int32_t* const table = slots.data() + tokens;
    rows.clear();
    for (Index t = 0; t < tokens; ++t) {
      const auto id = static_cast<Index>(pass.input.data()[t]);
      if (id == padding_id()) continue;
      std::uint64_t bucket = static_cast<std::uint64_t>(id) * 0x9e3779b97f4a7c15 >> 32;
      while (table[bucket &= buckets - 1] >= 0 && rows[table[bucket]] != id) ++bucket;
      if (table[bucket] < 0) {
        table[bucket] = static_cast<std::int32_t>(rows.size());
        rows.push_back(id);
      }
      slots[t] = table[bucket];
    }
    return slots;
  }

  EmbeddingOptions options_;
  Matrix<T> start_;
};

}  // namespace bifolio::nn
