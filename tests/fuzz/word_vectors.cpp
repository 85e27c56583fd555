#include <bifolio/io/word2vec.hpp>

#include "fuzz.hpp"

void parse(std::string_view bytes) {
  const auto vectors = bifolio::io::load_vectors_from_memory(bytes);
  static_cast<void>(vectors.nearest(vectors.words()[0]));
}
