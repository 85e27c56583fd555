// Networks beyond the four of the papers, to find shapes at which we are slow.
// benchmarks/peers/other_networks.py defines the same in PyTorch.
#pragma once

#include <bifolio/nn.hpp>
#include <initializer_list>
#include <string_view>

namespace bifolio::bench {

template <class T>
class OtherNetwork {
 public:
  static nn::Sequential<T> make(std::string_view name) {
    using N = OtherNetwork;
    if (name == "mlp") return N({.channels = 784}).dense({512, 256}, 10);
    if (name == "10k-classes") return N({.channels = 256}).dense({256}, 10'000);
    if (name == "lenet")
      return N({32, 32, 1}).conv(6, 5, 0).pool().conv(16, 5, 0).pool().dense({120, 84}, 10);
    if (name == "odd-channels")
      return N({32, 32, 3}).conv(5, 3).conv(17, 3).pool().conv(100, 3).pool().dense({}, 10);
    if (name == "1x1")
      return N({28, 28, 32}).conv(128, 1).conv(32, 1).conv(64, 1).pool().dense({}, 10);
    if (name == "7x7") return N({32, 32, 3}).conv(32, 7).pool().conv(64, 7).dense({}, 10);
    if (name == "128x128")
      return N({128, 128, 3})
          .conv(32, 3)
          .conv(32, 3)
          .pool()
          .conv(64, 3)
          .pool()
          .conv(64, 3)
          .pool()
          .dense({}, 10);
    if (name != "1m-words") fail("there is no network '", name, "'");
    N texts({.height = 32});
    texts.net_.add(nn::Embedding<T>({.words = 1'000'000, .dimensions = 64}));
    texts.net_.add(nn::Conv2d<T>({.filters = 64, .kernel = {3, 64}}))
        .add(nn::Relu<T>())
        .add(nn::MaxOverTime<T>());
    return texts.dense({}, 10);
  }

 private:
  explicit OtherNetwork(Shape input) : net_(input) {}

  OtherNetwork& conv(Index filters, Index size) { return conv(filters, size, size / 2); }
  OtherNetwork& conv(Index filters, Index size, Index padding) {
    net_.add(nn::Conv2d<T>(
                 {.filters = filters, .kernel = {size, size}, .padding = {padding, padding}}))
        .add(nn::Relu<T>());
    return *this;
  }

  OtherNetwork& pool() {
    net_.add(nn::MaxPool2d<T>());
    return *this;
  }

  nn::Sequential<T> dense(std::initializer_list<Index> hidden, Index classes) {
    net_.add(nn::Flatten<T>());
    for (const Index units : hidden) net_.add(nn::Dense<T>(units)).add(nn::Relu<T>());
    net_.add(nn::Dense<T>(classes)).add(nn::Softmax<T>());
    return std::move(net_);
  }

  nn::Sequential<T> net_;
};

}  // namespace bifolio::bench
