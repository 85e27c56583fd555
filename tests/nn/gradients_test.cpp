// Every layer against finite differences, and whole networks and optimisers against PyTorch.
#include <bifolio/io.hpp>
#include <bifolio/nn.hpp>
#include <bifolio/nn/gradient_check.hpp>

#include "support/checks.hpp"
#include "support/files.hpp"
#include "support/scale_layer.hpp"

using namespace bifolio;
using namespace bifolio::test;
using Net = nn::Sequential<double>;
using Conv = nn::Conv2d<double>;
using Dense = nn::Dense<double>;
using Relu = nn::Relu<double>;

namespace {

template <class... Layers>
double gradient_error(Shape input, const Layers&... layers) {
  Net net(input, 1);
  (net.add(layers), ...);
  Random random(2);
  for (const auto& named : net.parameters()) named.parameter->fill_uniform(random, 0.5);
  const auto x = random_values<double>(3 * input.size(), random);
  const auto targets = random_values<double>(3 * net.output_shape().size(), random);
  return nn::check_gradients(net, x, targets, {.loss = {nn::LossKind::squared_error}}).error;
}

struct WrongGradient : Scale<double> {
  void backward(nn::Backward<double>& pass) const override {
    Scale::backward(pass);
    pass.gradients[0].values[0] *= 1.1;
  }
};

Net image_network() {
  Net net({11, 8, 3});
  net.add(Conv({.filters = 17, .kernel = {3, 2}, .padding = nn::Padding::same})).add(Relu());
  net.add(nn::MaxPool2d<double>({.window = {3, 2}, .stride = Extent{2, 1}, .padding = {1, 0}}));
  net.add(Conv(
      {.filters = 4, .kernel = {2, 3}, .stride = {1, 2}, .padding = {2, 1}, .dilation = {2, 1}}));
  net.add(nn::Tanh<double>()).add(nn::AveragePool2d<double>({.window = {2, 2}, .padding = {1, 1}}));
  net.add(nn::Flatten<double>()).add(Dense(6)).add(nn::Sigmoid<double>()).add(Dense(3));
  return net;
}

Net text_network() {
  nn::Branches<double> branches;
  for (const Index words : {2, 3})
    branches.add(Conv({.filters = 5, .kernel = {words, 6}}), Relu(), nn::MaxOverTime<double>());
  Net net({.height = 9});
  net.add(nn::Embedding<double>({.words = 20, .dimensions = 6, .padding_id = 0}))
      .add(branches)
      .add(Dense(3));
  return net;
}

// See fixtures/make_pytorch_fixtures.py.
void check_against_pytorch(const std::string& name, const Net& start, const std::string& run,
                           const nn::Optimiser& optimiser, const nn::TrainerOptions& options) {
  INFO(name, " ", run);
  const std::string bytes = io::read_file(fixture("pytorch_" + name + ".safetensors"));
  const io::TensorReader file(bytes);
  const auto values = [&](const std::string& key) { return file.tensor(key).values<double>(); };
  Net net = start;
  for (const auto& [key, parameter] : net.parameters()) parameter->assign(values("start." + key));
  const auto x = values("input");
  const auto targets =
      values(options.loss.kind == nn::LossKind::squared_error ? "targets" : "labels");
  CHECK(relative_error(flat(net.predict(x)), values("output")) < 1e-12);

  nn::Trainer trainer(net, optimiser, options);
  CHECK(trainer.compute_gradients(x, targets).loss() ==
        doctest::Approx(values(run + ".loss")[0]).epsilon(1e-12));
  const auto parameters = net.parameters();
  for (std::size_t p = 0; p < parameters.size() && run == "sgd"; ++p) {
    CHECK(relative_error(parameters[p].parameter->unpack(trainer.gradients()[p]),
                         values("gradient." + parameters[p].name)) < 1e-11);
  }
  for (int step = 0; step < 3; ++step) trainer.step(x, targets);
  for (const auto& [key, parameter] : parameters) {
    CHECK(relative_error(parameter->values(), values(concat(run, ".", key))) < 1e-9);
  }
}

}  // namespace

TEST_CASE("each layer's gradient matches finite differences") {
  constexpr double limit = 1e-7;
  const Shape map{6, 5, 3};
  CHECK(gradient_error(map, Conv({.filters = 4})) < limit);
  CHECK(gradient_error(
            map,
            Conv({.filters = 9, .kernel = {2, 4}, .padding = nn::Padding::same, .bias = false})) <
        limit);
  CHECK(gradient_error(
            map, Conv({.filters = 2, .stride = {2, 3}, .padding = {2, 1}, .dilation = {2, 1}})) <
        limit);
  CHECK(gradient_error(map, Dense(7)) < limit);
  CHECK(gradient_error(map, Relu()) < limit);
  CHECK(gradient_error(map, nn::Tanh<double>()) < limit);
  CHECK(gradient_error(map, nn::Sigmoid<double>()) < limit);
  CHECK(gradient_error(map, nn::Softmax<double>()) < limit);
  CHECK(gradient_error(map, nn::Flatten<double>()) < limit);
  CHECK(gradient_error(map, nn::Dropout<double>(0.3)) < limit);
  CHECK(gradient_error(map, nn::MaxOverTime<double>()) < limit);
  const nn::PoolOptions overlapping{.window = {3, 2}, .stride = Extent{2, 1}, .padding = {1, 1}};
  CHECK(gradient_error(map, nn::MaxPool2d<double>(overlapping)) < limit);
  CHECK(gradient_error(map, nn::AveragePool2d<double>(overlapping)) < limit);
  CHECK(gradient_error(map, Scale<double>()) < limit);
  CHECK(gradient_error(map, WrongGradient()) > 1e-4);
}

TEST_CASE("fused layers and nested branches match finite differences") {
  const Conv same({.filters = 9, .padding = nn::Padding::same});
  const nn::MaxPool2d<double> pool;
  const nn::Dropout<double> dropout(0.5);
  CHECK(gradient_error({7, 6, 8}, same, Relu(), pool, dropout, nn::Flatten<double>(), dropout,
                       Dense(4)) < 1e-7);
  CHECK(gradient_error({7, 6, 8}, same, pool, Relu(), same, Relu(), nn::Flatten<double>(), dropout,
                       Dense(4)) < 1e-7);
  const auto inner = nn::Branches<double>().add(same, Relu()).add();
  const auto outer = nn::Branches<double>().add().add(inner, nn::Tanh<double>()).add(same);
  CHECK(gradient_error({4, 3, 2}, same, outer, Dense(2)) < 1e-7);
}

TEST_CASE("an embedding under weighted cross-entropy matches finite differences") {
  Random random(3);
  const auto ids = random_values<int>(36, random, 1, 20);
  Net net = text_network();
  net.add(nn::Softmax<double>());
  CHECK(nn::check_gradients(net, ids, std::vector{0, 2, 1, 2},
                            {.loss = {.class_weights = {1, 0.5, 3}}})
            .error < 1e-7);
}

TEST_CASE("outputs, gradients and three optimiser steps match PyTorch") {
  const Net images = image_network();
  check_against_pytorch("image", images, "sgd", nn::Sgd{.learning_rate = 0.1}, {});
  check_against_pytorch("image", images, "momentum", nn::Sgd{0.1, 0.9, 0.01},
                        {.loss = {.class_weights = {0.5, 2, 1}}});
  check_against_pytorch("image", images, "adam",
                        nn::Adam{.learning_rate = 0.01, .weight_decay = 0.1}, {.clip_norm = 0.05});
  check_against_pytorch("image", images, "adamw", nn::AdamW{.learning_rate = 0.01, .beta1 = 0.8},
                        {.loss = {nn::LossKind::squared_error}});
  check_against_pytorch("text", text_network(), "sgd", nn::Sgd{.learning_rate = 0.1}, {});
  check_against_pytorch("text", text_network(), "adam", nn::Adam{.learning_rate = 0.01},
                        {.clip_norm = 0.05});
}
