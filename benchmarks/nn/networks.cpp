// Training, batch prediction and one-sample latency of four networks.
// benchmarks/peers/networks.py defines the same networks and data for the peers.
#include <bifolio/models/colour_cnn.hpp>
#include <bifolio/nn.hpp>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "setup.hpp"

namespace {

using namespace bifolio;
using Network = nn::Sequential<float>;

Network colour_cnn() { return models::colour_cnn({28, 28, 3}, 10); }

Network plain_cnn() {
  Network net({32, 32, 3});
  for (const auto& [filters, stride] : {std::pair{32, 1}, {48, 2}, {48, 1}, {96, 2}}) {
    net.add(nn::Conv2d({.filters = filters, .stride = {stride, stride}, .padding = {1, 1}}));
    net.add(nn::Relu());
  }
  net.add(nn::Flatten()).add(nn::Dense(10)).add(nn::Softmax());
  return net;
}

Network title_cnn() {
  Network net({.height = 20});
  net.add(nn::Embedding({.words = 50'000, .dimensions = 20, .frozen = true}));
  for (const Index width : {20, 1, 1, 1}) {
    net.add(nn::Conv2d({.filters = 64, .kernel = {2, width}})).add(nn::Relu());
  }
  net.add(nn::Flatten()).add(nn::Dropout(0.5)).add(nn::Dense(38)).add(nn::Softmax());
  return net;
}

Network kim_cnn() {
  nn::Branches branches;
  for (const Index words : {3, 4, 5}) {
    branches.add(nn::Conv2d({.filters = 100, .kernel = {words, 300}}), nn::Relu(),
                 nn::MaxOverTime());
  }
  Network net({.height = 56});
  net.add(nn::Embedding({.words = 20'000, .dimensions = 300, .frozen = true})).add(branches);
  net.add(nn::Dropout(0.5)).add(nn::Dense(2)).add(nn::Softmax());
  return net;
}

struct Workload {
  const char* name;
  Network (*make)();
  Index batch;
  Index words;  // 0 for images.
};

// Eight batches of random pixels or ids, used in turn. Texts are full length: none has padding.
class Batches {
 public:
  Batches(const Workload& workload, const Network& net, Index batch) : batch_(batch) {
    const Index samples = 8 * workload.batch;
    const Index size = net.input_shape().size();
    Random random(1);
    for (Index i = 0; i < samples * size; ++i) {
      if (workload.words > 0) {
        ids_.push_back(random.below(workload.words));
      } else {
        pixels_.push_back(static_cast<float>(random.uniform()));
      }
    }
    for (Index n = 0; n < samples; ++n) labels_.push_back(random.below(net.output_shape().size()));
    inputs_ = (ids_.empty() ? DataView(pixels_) : DataView(ids_)).with_width(size, "the input");
  }

  void advance() { first_ = (first_ + batch_) % inputs_.rows(); }
  [[nodiscard]] DataView inputs() const { return inputs_.slice({first_, first_ + batch_}); }
  [[nodiscard]] DataView labels() const {
    return DataView(labels_).slice({first_, first_ + batch_});
  }

 private:
  std::vector<float> pixels_;
  std::vector<std::int64_t> ids_;
  std::vector<std::int64_t> labels_;
  DataView inputs_;
  Index batch_;
  Index first_ = 0;
};

void train(benchmark::State& state, const Workload& workload) {
  Network net = workload.make();
  Batches batches(workload, net, workload.batch);
  const std::vector<float> before = net.parameters().back().parameter->values();
  nn::Trainer trainer(net, nn::Sgd{.learning_rate = 0.01});
  trainer.step(batches.inputs(), batches.labels());
  for ([[maybe_unused]] auto iteration : state) {
    batches.advance();
    trainer.step(batches.inputs(), batches.labels());  // Throws if the loss is not finite.
  }
  if (net.parameters().back().parameter->values() == before) state.SkipWithError("nothing trained");
  state.SetItemsProcessed(state.iterations() * workload.batch);
}

void predict(benchmark::State& state, const Workload& workload, Index batch) {
  const Network net = workload.make();
  Batches batches(workload, net, batch);
  auto workspace = net.make_workspace({.max_batch = batch});
  Matrix<float> probabilities(batch, net.output_shape().size());
  for ([[maybe_unused]] auto iteration : state) {
    batches.advance();
    net.predict(batches.inputs(), probabilities, workspace);
  }
  if (!(std::abs(probabilities.rowwise().sum().mean() - 1) < 1e-4)) {
    state.SkipWithError("the probabilities do not sum to 1");
  }
  state.SetItemsProcessed(state.iterations() * batch);
}

[[maybe_unused]] const bool registered = [] {
  for (const Workload& workload :
       {Workload{"colour-cnn", colour_cnn, 64, 0}, Workload{"title-cnn", title_cnn, 128, 50'000},
        Workload{"kim-cnn", kim_cnn, 50, 20'000}, Workload{"plain-cnn", plain_cnn, 64, 0}}) {
    const std::string name = workload.name;
    bench::add("train/" + name, train, workload);
    bench::add("infer/" + name, predict, workload, workload.batch);
    bench::add("latency/" + name, predict, workload, Index{1});
  }
  return true;
}();

}  // namespace
