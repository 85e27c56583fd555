// The network of Yu, Wang and Zhang, "Data enhancement algorithm based on feature extraction
// preference and background color correlation". The paper trains it with SGD at 1e-4, in batches
// of 64.
#pragma once

#include <cstdint>

#include "bifolio/nn/layers.hpp"
#include "bifolio/nn/sequential.hpp"

namespace bifolio::models {

/// The paper leaves open the padding (here same), the activation (ReLU) and the output layer.
template <class T = float>
[[gnu::cold]] nn::Sequential<T> colour_cnn(Shape image, Index classes, std::uint64_t seed = 0) {
  require(image.height >= 8 && image.width >= 8, "the image size", image.extent(),
          "be at least 8x8 for the paper's network");
  nn::Sequential<T> net(image, seed);
  for (const Index filters : {64, 128, 256}) {
    net.add(nn::Conv2d<T>({.filters = filters, .kernel = {3, 3}, .padding = nn::Padding::same}))
        .add(nn::Relu<T>())
        .add(nn::MaxPool2d<T>({.window = {2, 2}}))
        .add(nn::Dropout<T>(0.5));
  }
  net.add(nn::Flatten<T>());
  for (const Index units : {128, 64, 32}) net.add(nn::Dense<T>(units)).add(nn::Relu<T>());
  net.add(nn::Dense<T>(classes)).add(nn::Softmax<T>());
  return net;
}

}  // namespace bifolio::models
