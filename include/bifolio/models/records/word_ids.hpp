// A record's words as the fixed-length row of ids that a network reads. Id 0 is padding, and word w
// of the vocabulary is id w + 1.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "bifolio/models/records/tokeniser.hpp"

namespace bifolio::models {

/// Unknown words are left out. `sources`, unless null, gets each id's place in `words`.
/// Returns how many ids are not padding.
inline Index encode_words(const text::Vocabulary& vocabulary, std::span<const Word> words,
                          std::span<std::int32_t> ids, Index* sources = nullptr) {
  Index count = 0;
  for (Index w = 0; w < std::ssize(words) && count < std::ssize(ids); ++w) {
    const text::WordId id = vocabulary.find(words[w].text);
    if (id == text::no_word) continue;
    if (sources != nullptr) sources[count] = w;
    ids[count++] = id + 1;
  }
  std::fill(ids.begin() + count, ids.end(), 0);
  return count;
}

template <class T>
std::span<T> row_of(Matrix<T>& matrix, Index row) {
  return {&matrix(row, 0), static_cast<std::size_t>(matrix.cols())};
}

}  // namespace bifolio::models
