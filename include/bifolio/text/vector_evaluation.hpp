// Scores word vectors against human judgements, with gensim's conventions: case is ignored, a
// word's commonest spelling stands for it, and items with an unknown word are skipped and counted.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <string_view>
#include <vector>

#include "bifolio/kernels/packed_matrix.hpp"
#include "bifolio/text/characters.hpp"
#include "bifolio/text/word_vectors.hpp"

namespace bifolio::text {

struct VectorScore {
  double score = 0;  ///< Spearman's ρ for pairs; the share that is right for analogies.
  Index used = 0;
  Index skipped = 0;
};

namespace detail {

// The first `count` words, looked up without regard to case.
class FoldedWords {
 public:
  FoldedWords(const WordVectors& vectors, Index count) {
    require_at_least("the number of words to use", count, 1);
    for (WordId w = 0; w < std::min(count, vectors.size()); ++w) {
      const WordId folded = folded_.add(fold_all(vectors.words()[w]));
      if (folded == std::ssize(first_)) first_.push_back(w);
      standard_.push_back(first_[folded]);
    }
  }

  [[nodiscard]] Index size() const { return std::ssize(standard_); }
  [[nodiscard]] WordId standard(Index w) const { return standard_[w]; }
  [[nodiscard]] WordId find(std::string_view word) const {
    const WordId folded = folded_.find(fold_all(word));
    return folded == no_word ? no_word : first_[folded];
  }

 private:
  Vocabulary folded_;
  std::vector<WordId> first_;
  std::vector<WordId> standard_;
};

// Ranks about their mean. Equal values share the mean of their ranks.
inline Eigen::VectorXd centred_ranks(const std::vector<double>& values) {
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  Eigen::VectorXd ranks(values.size());
  for (Index i = 0; i < ranks.size(); ++i) {
    const auto equal = std::ranges::equal_range(sorted, values[i]);
    ranks[i] = static_cast<double>((equal.begin() - sorted.begin()) - (sorted.end() - equal.end()));
  }
  return ranks;
}

using Question = std::array<WordId, 4>;

inline Index count_right(const WordVectors& vectors, const FoldedWords& words,
                         const kernels::PackedMatrix<float>& units,
                         std::span<const Question> questions) {
  const Index count = std::ssize(questions);
  Matrix<float> targets(count, vectors.dimensions());
  for (Index q = 0; q < count; ++q) {
    targets.row(q) = vectors.unit(questions[q][1]) - vectors.unit(questions[q][0]) +
                     vectors.unit(questions[q][2]);
  }
  constexpr Index block = 256;
  Matrix<float> scores(count, block);
  std::vector<std::pair<float, WordId>> best(count, {-4, no_word});
  for (Index first = 0; first < words.size(); first += block) {
    const Index width = std::min(block, words.size() - first);
    units.multiply(targets.data(), targets.cols(), count, {first, first + width}, scores.data(),
                   block);
    for (Index q = 0; q < count; ++q) {
      if (scores.row(q).head(width).maxCoeff() <= best[q].first) continue;
      for (Index m = 0; m < width; ++m) {
        const WordId word = words.standard(first + m);
        const bool asked =
            word == questions[q][0] || word == questions[q][1] || word == questions[q][2];
        if (!asked && scores(q, m) > best[q].first) best[q] = {scores(q, m), word};
      }
    }
  }
  Index right = 0;
  for (Index q = 0; q < count; ++q) right += best[q].second == questions[q][3] ? 1 : 0;
  return right;
}

}  // namespace detail

/// `file` has lines of "word word rating", apart by spaces, tabs, commas or semicolons. Lines that
/// start with # and a header are passed over.
inline VectorScore evaluate_pairs(const WordVectors& vectors, std::string_view file) {
  const detail::FoldedWords words(vectors, vectors.size());
  VectorScore result;
  std::vector<double> ratings;
  std::vector<double> cosines;
  std::vector<std::string_view> fields;
  for_each_filled_line(file, [&](std::string_view original) {
    std::string line = fold_all(original);
    plain_spaces(line);
    const bool commas_separate =
        line.find_first_of("\t;") == std::string::npos && std::ranges::count(line, ',') >= 2;
    std::ranges::replace(line, ',', commas_separate ? ' ' : '.');
    std::ranges::replace_if(line, [](char c) { return c == ';' || c == '"'; }, ' ');
    split_fields(line, fields);
    if (fields.empty() || fields[0][0] == '#') return;
    const auto rating = fields.size() == 3 ? parse_number<double>(fields[2]) : std::nullopt;
    const bool has_data = fields.size() == 3 && fields[2].find_first_of("0123456789") == 0;
    if (!has_data && !rating && ratings.empty() && result.skipped == 0) return;
    if (!rating || !is_finite(*rating)) fail(excerpt(original), " must be two words and a rating");
    const WordId a = words.find(fields[0]);
    const WordId b = words.find(fields[1]);
    if (a == no_word || b == no_word) {
      ++result.skipped;
      return;
    }
    ratings.push_back(*rating);
    cosines.push_back(vectors.unit(a).dot(vectors.unit(b)));
  });
  result.used = std::ssize(ratings);
  require(result.used >= 2, "the number of lines of two known words and a rating", result.used,
          "be at least 2");
  result.score =
      detail::centred_ranks(ratings).normalized().dot(detail::centred_ranks(cosines).normalized());
  return result;
}

/// `file` has lines of "a b c d", for "a is to b as c is to d". Lines that start with : or # are
/// passed over. Only the first `top_words` words are asked about or offered as answers.
inline VectorScore evaluate_analogies(const WordVectors& vectors, std::string_view file,
                                      Index top_words = 30'000, int threads = 0) {
  const detail::FoldedWords words(vectors, top_words);
  VectorScore result;
  std::vector<detail::Question> questions;
  std::vector<std::string_view> fields;
  for_each_filled_line(file, [&](std::string_view original) {
    if (original[0] == ':' || original[0] == '#') return;
    std::string line(original);
    plain_spaces(line);
    split_fields(line, fields);
    if (fields.size() != 4) fail(excerpt(line), " must be four words");
    detail::Question question{};
    std::ranges::transform(fields, question.begin(),
                           [&](std::string_view word) { return words.find(word); });
    if (std::ranges::count(question, no_word) > 0) {
      ++result.skipped;
    } else {
      questions.push_back(question);
    }
  });
  result.used = std::ssize(questions);
  require(result.used > 0, "the number of questions whose words are known", result.used,
          "be at least 1");

  Matrix<float> units(words.size(), vectors.dimensions());
  for (Index w = 0; w < words.size(); ++w) units.row(w) = vectors.unit(w);
  const kernels::PackedMatrix<float> packed(units);
  std::vector<Index> right(ceil_div(result.used, 192));
  parallel_for(std::ssize(right), resolve_threads(threads), [&](Index task, int) {
    const Range part = split(result.used, std::ssize(right), task);
    right[task] = detail::count_right(vectors, words, packed,
                                      std::span(questions).subspan(part.begin, part.size()));
  });
  result.score = static_cast<double>(std::reduce(right.begin(), right.end())) /
                 static_cast<double>(result.used);
  return result;
}

}  // namespace bifolio::text
