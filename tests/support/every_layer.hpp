// A small network with one of each built-in layer.
#pragma once

#include <bifolio/nn.hpp>

namespace bifolio::test {

inline nn::Sequential<float> every_layer() {
  nn::Branches branches;
  branches.add(nn::Conv2d({.filters = 5,
                           .kernel = {2, 3},
                           .stride = {1, 2},
                           .padding = nn::Padding::same,
                           .dilation = {2, 1}}),
               nn::Relu(), nn::MaxPool2d({.window = {2, 1}, .stride = Extent{1, 1}}),
               nn::MaxOverTime());
  branches.add(nn::AveragePool2d({.padding = {1, 0}}), nn::Flatten(), nn::Tanh(),
               nn::Dense(4, false));
  nn::Sequential<float> net({.height = 6}, 5);
  net.add(nn::Embedding({.words = 9, .dimensions = 4, .padding_id = 0, .frozen = true}))
      .add(branches);
  net.add(nn::Sigmoid()).add(nn::Dropout(0.25)).add(nn::Dense(3)).add(nn::Softmax());
  return net;
}

}  // namespace bifolio::test
