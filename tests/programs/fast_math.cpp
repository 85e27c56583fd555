// Built with -ffast-math, under which the compiler assumes that no value is NaN.
#include <bifolio/nn.hpp>
#include <cstdint>
#include <cstring>
#include <iostream>
#include <vector>

namespace {

using namespace bifolio;

template <class Action>
int count_if_accepted(const char* what, const Action& action) {
  try {
    action();
  } catch (const Error&) {
    return 0;
  }
  std::cerr << what << " was accepted\n";
  return 1;
}

}  // namespace

int main() {
  nn::Sequential<float> net({.channels = 2});
  net.add(nn::Dense(8)).add(nn::Relu()).add(nn::Dense(2)).add(nn::Softmax());
  nn::Sequential<float> words({.height = 2});
  words.add(nn::Embedding({.words = 5, .dimensions = 3}));

  const std::vector<float> good{1, 2, 3, 4};
  const std::vector labels{0, 1};
  std::vector<float> bad = good;
  const std::uint32_t nan = 0x7fc00000;
  std::memcpy(&bad[2], &nan, sizeof(nan));

  int failures = count_if_accepted("NaN", [&] { return net.predict(bad); });
  failures += count_if_accepted("a NaN id", [&] { return words.predict(bad); });
  failures +=
      count_if_accepted("an id out of range", [&] { return words.predict(std::vector{1, 5}); });
  failures +=
      count_if_accepted("a bad label", [&] { nn::fit(net, good, std::vector{0, 2}, nn::Sgd()); });
  failures += count_if_accepted(
      "divergence", [&] { nn::fit(net, good, labels, nn::Sgd{.learning_rate = 1e30}); });
  return failures;
}
