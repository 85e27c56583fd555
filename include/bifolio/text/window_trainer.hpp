// One thread's part of skip-gram training: it draws the windows of a chunk of text, and trains on
// them. A word's context vectors learn to tell that word from a few noise words, which they all
// share.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "bifolio/kernels/negative_sampling.hpp"
#include "bifolio/text/skip_gram_options.hpp"
#include "bifolio/text/word_sampler.hpp"

namespace bifolio::text {

struct LossSum {
  double loss = 0;
  Index predictions = 0;
};

/// Rows are numbered in one table: word w has input row w and output row `words + w`.
class WindowTrainer {
  using V = kernels::Vector<float>;
  using Kernel = kernels::NegativeSampling<float>;

 public:
  WindowTrainer(const WordSampler& sampler, const SkipGramOptions& options, Index row_size)
      : sampler_(sampler),
        window_(options.window),
        spacing_(2 * options.window + 1),
        outputs_(1 + options.negative),
        cbow_(options.cbow),
        row_size_(row_size),
        kernel_(row_size),
        spare_rows_(3 * row_size) {
    for (Index first = 0; first < outputs_; first += Kernel::outputs) {
      const int truths = first == 0 ? 1 : 0;
      signs_.emplace_back(
          truths, static_cast<int>(std::min<Index>(outputs_ - first, Kernel::outputs)) - truths);
    }
  }

  /// Draws a window around each kept word of `chunk`. Contexts may reach into the rest of `tokens`.
  void draw(std::span<const WordId> tokens, Range chunk, Random random) {
    const auto keeps = [&](WordId word) { return random.bits() >> 33 < sampler_.fate(word).keep; };
    const auto add_margin = [&](Index at, Index step) {
      const Index full = std::ssize(inputs_) + window_;
      const Index stop = std::clamp<Index>(at + 64 * window_ * step, -1, std::ssize(tokens));
      for (; at != stop && tokens[at] != sentence_end && std::ssize(inputs_) < full; at += step) {
        if (keeps(tokens[at])) inputs_.push_back(sampler_.fate(tokens[at]).row);
      }
    };
    inputs_.clear();
    add_margin(chunk.begin - 1, -1);
    std::ranges::reverse(inputs_);
    const Index first_centre = std::ssize(inputs_);
    Index kept = first_centre;
    inputs_.resize(kept + chunk.size());
    sentence_ends_.clear();
    for (const WordId word : tokens.subspan(chunk.begin, chunk.size())) {
      if (word == sentence_end) {
        sentence_ends_.push_back(kept);
      } else {
        inputs_[kept] = sampler_.fate(word).row;
        kept += Index{keeps(word)};
      }
    }
    inputs_.resize(kept);
    add_margin(chunk.end, 1);
    sentence_ends_.push_back(std::ssize(inputs_));
    draw_windows({first_centre, kept}, random);
  }

  /// Calls renumber(row, pairs) for each use of a row, and uses the number it returns from then on.
  /// `pairs` is about how many dot products that use takes part in.
  template <class Renumber>
  void renumber(const Renumber& renumber) {
    const Index context = cbow_ ? 1 : window_ + 1;
    for (WordId& row : inputs_) row = renumber(row, context * outputs_);
    for (WordId& row : targets_) row = renumber(row, context);
  }

  LossSum train(float* table, float rate) {
    V loss = V::zero();
    Index predictions = 0;
    for (Index w = 0; w < std::ssize(windows_); ++w) {
      const auto [begin, centre, end] = windows_[w];
      const Index ahead = std::min<Index>(w + lookahead, std::ssize(windows_) - 1);
      for (const WordId row : std::span(targets_).subspan(ahead * outputs_, outputs_)) {
        kernels::prefetch(table + row * row_size_, row_size_);
      }
      const Index entering = std::min(centre + window_ + lookahead, std::ssize(inputs_) - 1);
      kernels::prefetch(table + inputs_[entering] * row_size_, row_size_);

      context_.resize(end - begin - 1);
      for (Index i = 0; i < std::ssize(context_); ++i) {
        context_[i] = table + inputs_[begin + i + Index{begin + i >= centre}] * row_size_;
      }
      const WordId* const targets = &targets_[w * outputs_];
      loss = loss +
             (cbow_ ? train_on_mean(table, targets, rate) : step(context_, table, targets, rate));
      predictions += cbow_ ? 1 : std::ssize(context_);
    }
    return {loss.sum(), predictions};
  }

 private:
  // Fetching a noise word's row costs more than training it, so each draw serves several windows.
  // They are far enough apart to share no context word, and near enough to find the row in cache.
  static constexpr Index noise_uses = 6;
  static constexpr Index lookahead = 2;  // Windows whose rows are on their way from memory.

  struct Window {  // Places in inputs_.
    Index begin;
    Index centre;
    Index end;
  };

  void draw_windows(Range centres, Random& random) {
    const auto words = static_cast<WordId>(sampler_.rows().size());
    windows_.clear();
    targets_.resize(centres.size() * outputs_);
    WordId* target = targets_.data();
    Index start = 0;
    for (const Index stop : sentence_ends_) {
      for (Index c = std::max(start, centres.begin);
           c < std::min(stop, centres.end) && stop - start > 1; ++c) {
        const Index reach = 1 + random.below(window_);
        windows_.push_back({std::max(start, c - reach), c, std::min(stop, c + reach + 1)});
        const WordId truth = inputs_[c];
        *target++ = words + truth;
        const bool reuses = (std::ssize(windows_) - 1) / spacing_ % noise_uses != 0;
        for (Index k = 1; k < outputs_; ++k, ++target) {
          *target = reuses ? target[-spacing_ * outputs_] : words + truth;
          if (*target == words + truth) *target = words + sampler_.draw_noise(random, truth);
        }
      }
      start = stop;
    }
    targets_.resize(target - targets_.data());
  }

  V step(std::span<float* const> inputs, float* table, const WordId* targets, float rate) {
    V loss = V::zero();
    for (Index first = 0; first < outputs_; first += Kernel::outputs) {
      Kernel::Outputs rows;
      for (Index j = 0; j < Kernel::outputs; ++j) {
        rows[j] =
            first + j < outputs_ ? table + targets[first + j] * row_size_ : spare_rows_.data();
      }
      for (std::size_t i = 0; i < inputs.size(); i += Kernel::max_inputs) {
        const auto some =
            inputs.subspan(i, std::min<std::size_t>(Kernel::max_inputs, inputs.size() - i));
        loss = loss + kernel_.step(some, rows, signs_[first / Kernel::outputs], rate);
      }
    }
    return loss;
  }

  // CBOW: train the mean of the context, and then move each of its vectors as the mean moved.
  V train_on_mean(float* table, const WordId* targets, float rate) {
    float* const mean = spare_rows_.data() + row_size_;
    float* const before = mean + row_size_;
    const V share = V::all(1 / static_cast<float>(context_.size()));
    for (Index d = 0; d < row_size_; d += V::size) {
      V sum = V::zero();
      for (const float* row : context_) sum = sum + V::load(row + d);
      (sum * share).store(mean + d);
      (sum * share).store(before + d);
    }
    const V loss = step({&mean, 1}, table, targets, rate);
    for (Index d = 0; d < row_size_; d += V::size) {
      const V moved = V::load(mean + d) - V::load(before + d);
      for (float* row : context_) (V::load(row + d) + moved).store(row + d);
    }
    return loss;
  }

  const WordSampler& sampler_;
  Index window_;
  Index spacing_;
  Index outputs_;
  bool cbow_;
  Index row_size_;
  Kernel kernel_;
  std::vector<Kernel::Signs> signs_;
  Buffer<float> spare_rows_;     // A zero row for unused outputs, and two for CBOW.
  std::vector<WordId> inputs_;   // The kept words.
  std::vector<WordId> targets_;  // For each window, the true output row and then the noise.
  std::vector<Index> sentence_ends_;
  std::vector<Window> windows_;
  std::vector<float*> context_;
};

}  // namespace bifolio::text
