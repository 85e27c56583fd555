// A list of words as two tensors: NAME.bytes has their UTF-8 back to back, and NAME.sizes their
// sizes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "bifolio/io/model_file.hpp"
#include "bifolio/text/vocabulary.hpp"

namespace bifolio::io {

inline void add_words(ModelWriter& file, const std::string& name, const text::WordList& words) {
  std::string bytes;
  std::vector<std::int32_t> sizes;
  for (Index w = 0; w < words.size(); ++w) {
    bytes += words[w];
    sizes.push_back(static_cast<std::int32_t>(words[w].size()));
  }
  file.add_list(name + ".bytes", bytes);
  file.add_list(name + ".sizes", sizes);
}

/// The words view the file's bytes.
inline std::vector<std::string_view> read_words(const ModelReader& file, const std::string& name) {
  std::string_view bytes = file.tensor(name + ".bytes").bytes;
  std::vector<std::string_view> words;
  for (const std::int32_t size : file.list<std::int32_t>(name + ".sizes")) {
    require_between("a word's size", size, 0, std::ssize(bytes));
    words.push_back(bytes.substr(0, size));
    bytes.remove_prefix(size);
  }
  return words;
}

inline text::Vocabulary read_vocabulary(const ModelReader& file, const std::string& name) {
  text::Vocabulary vocabulary;
  for (const std::string_view word : read_words(file, name)) {
    if (const Index next = vocabulary.size(); vocabulary.add(word) != next)
      fail(name, " lists a word twice");
  }
  return vocabulary;
}

}  // namespace bifolio::io
