#include <bifolio/text/segmenter.hpp>

#include "fuzz.hpp"

// The bytes are the dictionary, and then the text to cut.
void parse(std::string_view bytes) {
  using namespace bifolio;
  text::Lexicon lexicon;
  bytes.size() % 2 == 0 ? lexicon.read_dictionary(bytes) : lexicon.read_user_dictionary(bytes);
  const text::Segmenter segmenter(
      lexicon, {.jieba_exact = bytes.size() % 3 == 0, .folding = {true, bytes.size() % 5 == 0}});
  Index end = 0;
  for (const text::Token& token : segmenter.cut(bytes)) {
    if (token.offset < end || token.text.empty()) std::abort();
    end = token.offset + std::ssize(token.text);
  }
}
