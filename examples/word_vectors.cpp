// Trains skip-gram vectors, saves them and lists a word's neighbours.
// Usage: word_vectors CORPUS VECTOR_FILE WORD
#include <bifolio/io/word2vec.hpp>
#include <bifolio/text/skip_gram.hpp>
#include <iostream>

using namespace bifolio;

int main(int argc, char** argv) try {
  if (argc != 4) fail("usage: word_vectors CORPUS VECTOR_FILE WORD");
  std::ifstream file = io::open_file(argv[1]);
  text::Corpus corpus;
  corpus.read(file);

  const text::SkipGramResult result =
      text::train_skip_gram(corpus, {.dimensions = 100, .epochs = 5});
  io::save_vectors(argv[2], result.vectors);
  for (const auto& [word, similarity] : result.vectors.nearest(argv[3])) {
    std::cout << word << ' ' << similarity << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
