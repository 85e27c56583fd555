// Splits text into words: the likeliest path through the dictionary's words (word_graph.hpp), and
// then an HMM (hmm.hpp) over each run of ideographs that the path left single.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "bifolio/text/hmm.hpp"
#include "bifolio/text/word_graph.hpp"

namespace bifolio::text {

struct SegmenterOptions {
  bool hmm = true;  ///< Join unknown words.
  /// Follow jieba 0.42's rules to the letter. Without the HMM, the words then equal jieba's.
  bool jieba_exact = false;
  Folding folding{};  ///< Applies to look-up. Tokens still view the text as it was given.
};

struct Token {
  std::string_view text;
  Index offset;  ///< In bytes.
  Kind kind;     ///< Of its first character.
};

/// Const once made, so any number of threads can share it. White space gives no tokens.
class Segmenter {
 public:
  /// One per calling thread. Once it has grown to the longest text, cutting allocates nothing.
  class Workspace {
    friend Segmenter;
    WordGraph graph_;
    std::vector<std::uint8_t> marks_;
    std::vector<Token> tokens_;
  };

  /// Without `hmm`, one is estimated from the lexicon. An empty lexicon suits text with spaces.
  explicit Segmenter(const Lexicon& lexicon, const SegmenterOptions& options = {},
                     std::optional<Hmm> hmm = {})
      : options_(options), table_(lexicon, options.folding, options.jieba_exact) {
    add_whole_words(lexicon);
    if (!options.hmm) return;
    hmm_ = std::move(hmm);
    if (!hmm_ && lexicon.size() > 0) hmm_ = Hmm::from_lexicon(lexicon);
  }

  [[nodiscard]] const SegmenterOptions& options() const { return options_; }

  /// The tokens view `text`, and last until the workspace is next used.
  std::span<const Token> cut(std::string_view text, Workspace& workspace) const {
    Output out{text, workspace};
    for (std::size_t at = 0; at < text.size();) {
      at = find_path(text, at, workspace.graph_);
      out.make_room();
      options_.jieba_exact ? emit_as_jieba(out) : emit(out);
    }
    return std::span(workspace.tokens_).first(out.count);
  }

  [[nodiscard]] std::vector<Token> cut(std::string_view text) const {
    Workspace workspace;
    const std::span<const Token> tokens = cut(text, workspace);
    return {tokens.begin(), tokens.end()};
  }

 private:
  struct Output {
    std::string_view text;
    Workspace& workspace;
    const WordGraph& graph = workspace.graph_;
    Index count = 0;

    void make_room() const {
      grow(workspace.tokens_, count + graph.size() + 1);
      grow(workspace.marks_, graph.size());
    }

    void add(Index begin, Index end, bool wanted = true) {
      const std::size_t byte = graph[begin].byte;
      const Kind kind = graph[begin].kind;
      workspace.tokens_[count] = {
          {text.data() + byte, graph[end].byte - byte}, static_cast<Index>(byte), kind};
      count += Index{wanted} & Index{kind != Kind::space};
    }
  };

  std::size_t find_path(std::string_view text, std::size_t from, WordGraph& graph) const {
    from = graph.read(table_, text, from);
    options_.jieba_exact ? graph.find_jieba_path(table_) : graph.find_path(table_);
    return from;
  }

  // Shorter words go first, so that a longer one is made to beat the shorter ones inside it.
  void add_whole_words(const Lexicon& lexicon) {
    std::vector<std::pair<std::size_t, Index>> order;
    for (Index i = 0; i < lexicon.size(); ++i) {
      if (lexicon[i].whole)
        order.emplace_back(options_.jieba_exact ? 0 : lexicon[i].word.size(), i);
    }
    std::ranges::sort(order);
    // The margin lets the word hold its own against neighbours, and against a growing total.
    const double margin = options_.jieba_exact ? 1 : 20;
    WordGraph graph;
    for (const auto& [size, i] : order) {
      const Lexicon::Entry entry = lexicon[i];
      find_path(entry.word, 0, graph);
      const Index had = table_.count(graph.characters(0, graph.size()));
      const bool is_whole = graph[0].word_end == graph.size() && had > 0;
      const double enough =
          is_whole ? 0
                   : std::floor(margin * std::exp(graph.log_probability()) * table_.total()) + 1;
      table_.set_count(entry.word,
                       std::max(had + entry.count, static_cast<Index>(std::min(enough, 0x1p40))));
    }
  }

  void emit(Output& out) const {
    const WordGraph& graph = out.graph;
    const auto is_single = [&](Index i) {
      return (int{graph[i].word_end == i + 1} & int{graph[i].kind == Kind::ideograph}) != 0;
    };
    for (Index i = 0; i < graph.size();) {
      Index end = graph[i].word_end;
      if (hmm_ && (int{is_single(i)} & int{is_single(i + 1)}) != 0) {
        while (is_single(end)) ++end;
        emit_singles(out, i, end, table_.count(graph.characters(i, end)) == 0);
      } else {
        out.add(i, end);
      }
      i = end;
    }
  }

  // If the run is itself a word, the path has already judged that its characters are likelier
  // alone.
  void emit_singles(Output& out, Index begin, Index end, bool unknown) const {
    std::uint8_t* const ends = out.workspace.marks_.data();
    if (unknown && hmm_) {
      hmm_->find_word_ends(out.graph.characters(begin, end), ends);
    } else {
      std::fill_n(ends, end - begin, 1);
    }
    for (Index start = begin, i = begin; i < end; ++i) {
      const bool closes = ends[i - begin] != 0;
      out.add(start, i + 1, closes);
      start = closes ? i + 1 : start;
    }
  }

  // jieba joins ASCII letters and digits after the path is found, and only those left single.
  void emit_as_jieba(Output& out) const {
    const WordGraph& graph = out.graph;
    const auto run_of = [&](Index from, auto belongs) {
      while (graph[from].word_end == from + 1 && belongs(graph.character(from), graph[from].kind))
        ++from;
      return from;
    };
    const auto ascii = [](char32_t c, Kind kind) { return c < 0x80 && kind >= Kind::letter; };
    const auto ideograph = [](char32_t c, Kind) {
      return c >= 0x80 && WordTable::in_jieba_alphabet(c);
    };
    for (Index i = 0; i < graph.size();) {
      Index end = run_of(i, ideograph);
      if (end > i) {
        emit_singles(out, i, end, table_.count(graph.characters(i, end)) == 0);
      } else {
        end = std::max<Index>(run_of(i, ascii), graph[i].word_end);
        out.add(i, end);
      }
      i = end;
    }
  }

  SegmenterOptions options_;
  WordTable table_;
  std::optional<Hmm> hmm_;
};

}  // namespace bifolio::text
