// A corpus with a known structure.
#pragma once

#include <bifolio/core/error.hpp>
#include <bifolio/core/random.hpp>
#include <string>

namespace bifolio::test {

// Each line draws its words from one of eight topics: a0 … a19, b0 … b19 and so on.
inline std::string topic_text(int lines) {
  Random random(1);
  std::string text;
  for (int line = 0; line < lines; ++line) {
    const std::string topic(1, static_cast<char>('a' + random.below(8)));
    for (int word = 0; word < 8; ++word)
      text += concat(topic, random.below(20), word < 7 ? " " : "\n");
  }
  return text;
}

}  // namespace bifolio::test
