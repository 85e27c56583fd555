// A hidden Markov model that finds words no dictionary has. Each character Begins a word, is in its
// Middle, Ends it, or is a Single word, and Viterbi's algorithm finds the likeliest states:
//
//   best[i][s] = log P(character i | s) + max over r of (best[i − 1][r] + log P(s | r))
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "bifolio/text/characters.hpp"
#include "bifolio/text/lexicon.hpp"

namespace bifolio::text {

class Hmm {
 public:
  /// Estimates it from a dictionary. Unknown words are like its rare words, so only single
  /// characters are weighted by their counts.
  static Hmm from_lexicon(const Lexicon& lexicon) {
    Hmm hmm;
    for (Index i = 0; i < lexicon.size(); ++i) {
      const auto count = static_cast<float>(lexicon[i].count);
      const Index length = count_characters(lexicon[i].word);
      if (count == 0 || length > 3) continue;  // Longer entries are mostly phrases.
      hmm.observe(lexicon[i].word, length == 1 ? count : 1);
    }
    hmm.finish();
    return hmm;
  }

  /// Estimates it from text whose words are separated by spaces. The model only ever sees single
  /// characters and unknown words, so longer words count once each.
  static Hmm from_segmented(std::string_view text) {
    Hmm hmm;
    Vocabulary seen;
    std::vector<std::string_view> words;
    for_each_filled_line(text, [&](std::string_view line) {
      split_fields(line, words);
      for (const std::string_view word : words) {
        const Index known = seen.size();
        if (count_characters(word) == 1 || seen.add(word) == known) hmm.observe(word, 1);
      }
    });
    if (hmm.totals_[begin] + hmm.totals_[single] == 0)
      fail("the text has no Chinese words to learn from");
    hmm.finish();
    return hmm;
  }

  /// Sets marks[i] to 1 if a word ends at character i, and to 0 if not.
  void find_word_ends(std::span<const char32_t> characters, std::uint8_t* marks) const {
    constexpr float never = -1e30F;
    States best{never, never, 0, never};  // As if a word had just ended.
    for (std::size_t i = 0; i < characters.size(); ++i) {
      const States& emit = emissions_[slot(characters[i])];
      const float closed = std::max(best[end], best[single]);
      const float goes_on = std::max(best[begin] + grow_[begin], best[middle] + grow_[middle]);
      const float stops = std::max(best[begin] + stop_[begin], best[middle] + stop_[middle]);
      // For each state, which of its two possible predecessors was better.
      const int was_single = int{best[single] >= best[end]};
      marks[i] = static_cast<std::uint8_t>(was_single << begin | was_single << single |
                                           int{goes_on > best[begin] + grow_[begin]} << middle |
                                           int{stops > best[begin] + stop_[begin]} << end);
      // Subtracting `closed` keeps the scores small in a run of any length.
      best = {emit[begin], goes_on - closed + emit[middle], stops - closed + emit[end],
              emit[single]};
    }
    constexpr std::array<std::array<int, 2>, 4> before{
        {{end, single}, {begin, middle}, {begin, middle}, {end, single}}};
    int state = best[single] >= best[end] ? single : end;
    for (std::size_t i = characters.size(); i-- > 0;) {
      const int choice = marks[i] >> state & 1;
      marks[i] = state >= end ? 1 : 0;
      state = before[state][choice];
    }
  }

 private:
  static constexpr int begin = 0;
  static constexpr int middle = 1;
  static constexpr int end = 2;
  static constexpr int single = 3;
  using States = std::array<float, 4>;

  // The chance that the next word has one character. Chosen on the GSD treebank's development part.
  static constexpr double single_share = 0.55;

  // The common ideographs have a slot each, and all other characters share the last.
  static constexpr char32_t first_ideograph = 0x4e00;
  static constexpr char32_t ideographs = 0xa000 - first_ideograph;
  static std::size_t slot(char32_t c) {
    return std::min<char32_t>(c - first_ideograph, ideographs);
  }

  Hmm() : emissions_(ideographs + 1) {}

  void observe(std::string_view word, float weight) {
    bool chinese = true;
    for_each_character(word, [&](char32_t c) { chinese = chinese && slot(c) < ideographs; });
    if (!chinese) return;
    const Index length = count_characters(word);
    Index place = 0;
    for_each_character(word, [&](char32_t c) {
      const bool last = ++place == length;
      const int opening = last ? single : begin;
      const int later = last ? end : middle;
      const int state = place == 1 ? opening : later;
      emissions_[slot(c)][state] += weight;
      totals_[state] += weight;
    });
    if (length > 2) long_words_ += weight;
  }

  // Turns counts into log-probabilities. The choice between B and S is folded into their emissions.
  void finish() {
    const std::array<double, 4> prior{1 - single_share, 1, 1, single_share};
    for (int s = 0; s < 4; ++s) {
      const double smoothing = std::max(totals_[s] * 1e-7, 0.02);
      const double total = totals_[s] + smoothing * ideographs;
      const auto log_share = [&](double count) {
        return static_cast<float>(std::log(prior[s] * (count + smoothing) / total));
      };
      const float unseen = log_share(0);
      for (States& counts : emissions_) counts[s] = counts[s] > 0 ? log_share(counts[s]) : unseen;
    }
    const std::array<double, 2> going_on{
        (long_words_ + 0.3) / (totals_[begin] + 1),
        std::max((totals_[middle] - long_words_) / (totals_[middle] + 1), 0.1)};
    for (const int s : {begin, middle}) {
      grow_[s] = static_cast<float>(std::log(going_on[s]));
      stop_[s] = static_cast<float>(std::log1p(-going_on[s]));
    }
  }

  std::vector<States> emissions_;
  std::array<float, 2> grow_{};  // log P(M | B), log P(M | M)
  std::array<float, 2> stop_{};  // log P(E | B), log P(E | M)
  std::array<double, 4> totals_{};
  double long_words_ = 0;
};

}  // namespace bifolio::text
