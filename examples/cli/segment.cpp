#include <bifolio/core/parallel.hpp>
#include <bifolio/text/segmenter.hpp>
#include <iostream>
#include <optional>

#include "cli/words.hpp"
#include "support/dictionary.hpp"
#include "support/text_file.hpp"

namespace bifolio::cli {

namespace {

text::Segmenter make_segmenter(const SegmentArguments& arguments) {
  std::optional<text::Hmm> hmm;
  if (!arguments.hmm_corpus.empty()) {
    hmm = support::parse_text_file(arguments.hmm_corpus, arguments.encoding,
                                   text::Hmm::from_segmented);
  }
  return text::Segmenter(
      support::read_lexicon(arguments.dictionary, arguments.user_dictionaries, arguments.encoding),
      {!arguments.no_hmm, arguments.jieba_exact, {arguments.fold, arguments.fold}}, std::move(hmm));
}

std::string segment_lines(const text::Segmenter& segmenter, std::string_view lines, bool fold) {
  text::Segmenter::Workspace workspace;
  std::string out;
  while (!lines.empty()) {
    const std::string_view line = text::take_line(lines);
    const auto tokens = segmenter.cut(line, workspace);
    const std::size_t start = out.size();
    out.resize(start + line.size() + tokens.size() + 1);
    char* next = &out[start];
    for (const text::Token& token : tokens)
      *(next = std::ranges::copy(token.text, next).out)++ = ' ';
    out.resize(next - out.data() - (tokens.empty() ? 0 : 1));
    out += '\n';
  }
  return fold ? text::fold_all(out) : out;
}

}  // namespace

void segment(const SegmentArguments& arguments) {
  support::TextFile file(arguments.file, arguments.encoding);
  const text::Segmenter segmenter = make_segmenter(arguments);
  const int threads = resolve_threads(arguments.threads);
  text::BlockReader reader(file, std::size_t{1} << 16, text::is_line_end);
  std::vector<std::string> ahead;
  std::vector<std::string> blocks;
  std::vector<std::string> finished;
  const auto write_and_read = [&] {
    for (const std::string& block : std::exchange(finished, {})) std::cout << block;
    for (std::string block;
         std::ssize(ahead) < Index{16} * threads && !(block = reader.next()).empty();) {
      ahead.push_back(std::exchange(block, {}));
    }
  };
  with_context(arguments.file == "-" ? "standard input" : arguments.file.string(), [&] {
    // One task moves the bytes of the rounds before and after, while the others segment.
    do {
      finished = std::exchange(blocks, std::exchange(ahead, {}));
      parallel_for(std::ssize(blocks) + 1, threads, [&](Index task, int) {
        if (task == 0) {
          write_and_read();
        } else {
          blocks[task - 1] = segment_lines(segmenter, blocks[task - 1], arguments.fold);
        }
      });
    } while (std::cout && !(blocks.empty() && ahead.empty()));
  });
}

}  // namespace bifolio::cli
