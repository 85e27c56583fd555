// The words that a segmenter knows, with how often each occurs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "bifolio/core/checks.hpp"
#include "bifolio/text/lines.hpp"
#include "bifolio/text/vocabulary.hpp"

namespace bifolio::text {

inline constexpr Index max_word_characters = 255;

/// Calls visit(keyword) for each part of a cell such as "卷积神经网络；自动分类; CNN".
template <class Visit>
void for_each_keyword(std::string_view cell, const Visit& visit) {
  constexpr std::string_view wide = "；";
  for (std::size_t start = 0, at = 0; at <= cell.size(); ++at) {
    const bool is_wide = cell.substr(at).starts_with(wide);
    if (at < cell.size() && cell[at] != ';' && cell[at] != '|' && !is_line_end(cell[at]) &&
        !is_wide)
      continue;
    if (const auto keyword = trim(cell.substr(start, at - start)); !keyword.empty()) visit(keyword);
    start = at + (is_wide ? wide.size() : 1);
  }
}

class Lexicon {
 public:
  struct Entry {
    std::string_view word;
    Index count;
    bool whole;  ///< The count is raised, if need be, until the word alone is not split.
  };

  [[nodiscard]] Index size() const { return words_.size(); }
  [[nodiscard]] Entry operator[](Index i) const { return {words_[i], counts_[i], whole_[i]}; }

  [[nodiscard]] const WordList& words() const { return words_; }

  /// A later entry for a word replaces an earlier one, and a count of 0 removes the word.
  void add(std::string_view word, Index count) { add({word, count, false}); }

  /// A word that must come out whole. `count` is added to any count that it already has.
  void add_whole(std::string_view word, Index count = 0) { add({word, count, true}); }

  void add(const Entry& entry) {
    require_utf8(entry.word);
    require_between("a word's length", count_characters(entry.word), 1, max_word_characters);
    require_between("a word's count", entry.count, 0, Index{1} << 40);
    words_.push_back(entry.word);
    counts_.push_back(entry.count);
    whole_.push_back(entry.whole);
  }

  /// Counts the keywords in some cells (see for_each_keyword), and adds those that occur at least
  /// `min_count` times and that `wanted` accepts. Of very many, only the commonest 200,000 are
  /// added.
  template <class Cells, class Wanted = bool (*)(std::string_view)>
  void add_keywords(
      const Cells& cells, Index min_count = 1,
      Wanted wanted = [](std::string_view) { return true; }) {
    Vocabulary keywords;
    std::vector<Index> counts;
    for (const auto& cell : cells) {
      for_each_keyword(cell, [&](std::string_view keyword) {
        const WordId id = keywords.add(keyword);
        ++grow(counts, id + 1)[id];
      });
    }
    if (constexpr std::size_t most = 200'000; counts.size() > most) {
      std::vector<Index> sorted = counts;
      std::ranges::nth_element(sorted, sorted.begin() + most, std::greater());
      min_count = std::max(min_count, sorted[most] + 1);
    }
    for (Index id = 0; id < keywords.size(); ++id) {
      if (counts[id] >= min_count && count_characters(keywords[id]) <= max_word_characters &&
          wanted(keywords[id])) {
        add_whole(keywords[id], counts[id]);
      }
    }
  }

  /// Reads jieba's format: "word count" or "word count tag" on each line.
  void read_dictionary(std::string_view file) { read(file, true); }

  /// The same, but the count may be left out, and the word then comes out whole.
  void read_user_dictionary(std::string_view file) { read(file, false); }

 private:
  static bool is_count(std::string_view field) {
    return std::ranges::all_of(field, [](char c) { return c >= '0' && c <= '9'; });
  }

  // A part-of-speech tag, as opposed to the last word of a phrase such as "machine learning".
  static bool is_tag(std::string_view field, std::string_view before) {
    const auto small = [](char c) { return c >= 'a' && c <= 'z'; };
    if (is_count(before))
      return std::ranges::all_of(field, [&](char c) { return small(static_cast<char>(c | 0x20)); });
    return std::ranges::all_of(field, small) &&
           (field.size() <= 2 || (field.size() <= 4 && (before.back() & 0x80) != 0));
  }

  void read(std::string_view file, bool needs_count) {
    std::vector<std::string_view> fields;
    for_each_filled_line(file, [&](std::string_view line) {
      split_fields(line, fields);
      const auto last = [&](std::size_t back) { return fields[fields.size() - back]; };
      if (fields.size() > 1 && is_tag(last(1), last(2))) fields.pop_back();
      if (fields.size() > 1 && is_count(last(1))) {
        const auto count = parse_number<Index>(last(1));
        if (!count) fail("the count ", excerpt(last(1)), " is too large");
        add(spanning(fields[0], last(2)), *count);
      } else if (needs_count || (fields.size() > 1 && looks_like_a_count(fields))) {
        fail(excerpt(line), " must be a word, a space and a whole-number count, and perhaps a tag");
      } else {
        add_whole(spanning(fields[0], last(1)));
      }
    });
  }

  // "云计算 -5" or "云计算 1,000 n" is a mistake, and not a phrase. "Web 2.0" is a phrase.
  static bool looks_like_a_count(const std::vector<std::string_view>& fields) {
    return (fields[0].back() & 0x80) != 0 &&
           fields[1].find_first_not_of("0123456789.,+-") == std::string_view::npos;
  }

  WordList words_;
  std::vector<Index> counts_;
  std::vector<bool> whole_;
};

}  // namespace bifolio::text
