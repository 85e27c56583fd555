// Training, batch prediction and one-sample latency of four networks.
// benchmarks/peers/networks.py defines the same networks and data for the peers.
#include <bifolio/nn.hpp>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "setup.hpp"
#include "support/four_networks.hpp"

namespace {

using namespace bifolio;
using Network = nn::Sequential<float>;

struct Workload {
  const char* name;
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
  Network net = support::make_network(workload.name);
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
  const Network net = support::make_network(workload.name);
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
       {Workload{"colour-cnn", 64, 0}, Workload{"title-cnn", 128, 50'000},
        Workload{"kim-cnn", 50, 20'000}, Workload{"plain-cnn", 64, 0}}) {
    const std::string name = workload.name;
    bench::add("train/" + name, train, workload);
    bench::add("infer/" + name, predict, workload, workload.batch);
    bench::add("latency/" + name, predict, workload, Index{1});
  }
  return true;
}();

}  // namespace
