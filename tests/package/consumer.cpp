// Learns XOR, saves the network, loads it and checks its answers.
#include <array>
#include <bifolio/io.hpp>
#include <bifolio/nn.hpp>

int main() {
  using namespace bifolio;
  const std::array<float, 8> inputs{0, 0, 0, 1, 1, 0, 1, 1};
  const std::array labels{0, 1, 1, 0};
  nn::Sequential<float> net({.channels = 2});
  net.add(nn::Dense(8)).add(nn::Tanh()).add(nn::Dense(2)).add(nn::Softmax());
  nn::fit(net, inputs, labels, nn::Adam{.learning_rate = 0.05}, {.epochs = 100});
  const auto loaded = io::load_from_memory(io::save_to_memory(net));
  return nn::evaluate(loaded, inputs, labels).accuracy() == 1 ? 0 : 1;
}
