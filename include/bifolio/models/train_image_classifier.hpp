// Trains an image classifier in one call. docs/images.md gives the network and its accuracy.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "bifolio/image/jitter.hpp"
#include "bifolio/models/colour_cnn.hpp"
#include "bifolio/models/image_classifier.hpp"
#include "bifolio/models/preset.hpp"
#include "bifolio/models/recolouring_hook.hpp"
#include "bifolio/nn/fit.hpp"

namespace bifolio::models {

struct ImageTrainingOptions {
  Preset preset = Preset::best;
  Index epochs = 0;  ///< 0 chooses by the number of images: from 12 for many to 60 for few.
  Index batch_size = 64;
  double learning_rate = 0;       ///< 0 for the preset's.
  double validation_share = 0.1;  ///< Of each class, rounded down, held back to draw the curves.
  bool mirror = false;    ///< Also train on mirror images: for photographs, not for writing.
  bool recolour = false;  ///< Paint backgrounds a new colour every epoch, by the preset's method.
  std::uint64_t seed = 0;
  int threads = 0;
  nn::ProgressCallback on_progress{};
  std::function<void(const nn::Checkpoint<float>&)> on_checkpoint{};  ///< As in nn::FitOptions.
  const nn::Checkpoint<float>* resume = nullptr;
};

struct TrainedImageClassifier {
  ImageClassifier model;
  nn::History history;
  Index not_recoloured = 0;  ///< Images in which no background and object could be told apart.
};

/// Convolution blocks that halve the map until it is at most 4 wide, and one hidden dense layer.
inline nn::Sequential<float> default_image_network(Shape image, Index classes, std::uint64_t seed) {
  nn::Sequential<float> net(image, seed);
  for (Index filters = 32;; filters = std::min<Index>(2 * filters, 128)) {
    const Shape map = net.output_shape();
    net.add(nn::Conv2d({.filters = filters, .padding = nn::Padding::same})).add(nn::Relu());
    if (std::max(map.height, map.width) <= 4) break;
    net.add(
        nn::MaxPool2d({.window = {std::min<Index>(map.height, 2), std::min<Index>(map.width, 2)}}));
    if (filters > 32) net.add(nn::Dropout(0.2));
    if (std::max(map.height, map.width) / 2 <= 4) break;
  }
  net.add(nn::Flatten()).add(nn::Dense(256)).add(nn::Relu()).add(nn::Dropout(0.4));
  net.add(nn::Dense(classes)).add(nn::Softmax());
  return net;
}

namespace detail {

struct Split {
  std::vector<Index> training;
  std::vector<Index> validation;
};

inline Split split_each_class(const LabelledImages& data, double validation_share, Random random) {
  std::vector<std::vector<Index>> members(data.classes.size());
  for (Index n = 0; n < std::ssize(data.labels); ++n) members[data.labels[n]].push_back(n);
  Split split;
  for (std::vector<Index>& images : members) {
    random.shuffle(images);
    const auto held =
        images.begin() + static_cast<Index>(validation_share * static_cast<double>(images.size()));
    split.validation.insert(split.validation.end(), images.begin(), held);
    split.training.insert(split.training.end(), held, images.end());
  }
  return split;
}

inline void jitter_batch(nn::Batch<float>& batch, const image::Jitter& jitter) {
  parallel_ranges(batch.inputs.rows(), 2 * batch.inputs.cols(), batch.threads, [&](Range part) {
    Eigen::RowVectorXf original;
    for (Index n = part.begin; n < part.end; ++n) {
      original = batch.inputs.row(n);
      image::jitter(original.data(), batch.shape, jitter, batch.random.fork(n),
                    &batch.inputs(n, 0));
    }
  });
}

}  // namespace detail

inline TrainedImageClassifier train_image_classifier(const LabelledImages& data,
                                                     const ImageTrainingOptions& options = {}) {
  data.check();
  const Shape shape = data.shape;
  if (options.recolour && shape.channels == 1) {
    std::vector<std::uint8_t> rgb;
    for (const std::uint8_t grey : data.pixels) rgb.insert(rgb.end(), 3, grey);
    return train_image_classifier({{shape.height, shape.width, 3}, rgb, data.labels, data.classes},
                                  options);
  }
  const Index classes = std::ssize(data.classes);
  require(shape.channels == 1 || shape.channels == 3, "the images' channels", shape.channels,
          "be 1 or 3");
  require_at_least("the number of classes", classes, 2);
  require_at_least("epochs", options.epochs, 0);
  require_non_negative("learning_rate", options.learning_rate);
  require_fraction("the validation share", options.validation_share);

  const auto [training, validation] =
      detail::split_each_class(data, options.validation_share, Random(options.seed));
  const DataView images = DataView(data.pixels).with_width(shape.size(), "the pixels");
  const DataView labels(data.labels);
  const Index usual_epochs = std::clamp<Index>(400'000 / std::ssize(training), 12, 60);
  nn::FitOptions<float> fit{.epochs = options.epochs > 0 ? options.epochs : usual_epochs,
                            .batch_size = options.batch_size,
                            .seed = options.seed,
                            .threads = options.threads,
                            .on_progress = options.on_progress,
                            .on_checkpoint = options.on_checkpoint,
                            .resume = options.resume};
  if (!validation.empty())
    fit.validation = {{images.select(validation), labels.select(validation)}};

  const bool paper = options.preset == Preset::paper;
  const auto rate = [&](double usual) {
    return options.learning_rate > 0 ? options.learning_rate : usual;
  };
  nn::Optimiser optimiser = nn::Sgd{.learning_rate = rate(1e-4)};
  image::Jitter jitter{.mirror = options.mirror};
  if (!paper) {
    optimiser = nn::AdamW{.learning_rate = rate(3e-3), .weight_decay = 0.05};
    fit.schedule = nn::with_warm_up(0.05, nn::cosine_decay());
    jitter.max_shift = {shape.height / 16, shape.width / 16};
  }
  std::optional<RecolouringHook> recolour;
  if (options.recolour)
    recolour.emplace(images.select(training), shape, image::RecolourOptions{.as_paper = paper},
                     false, options.seed, options.threads);
  fit.augment = [&](nn::Batch<float>& batch) {
    if (recolour) (*recolour)(batch);
    if (!paper || options.mirror) detail::jitter_batch(batch, jitter);
  };

  nn::Sequential<float> net = paper ? colour_cnn(shape, classes, options.seed)
                                    : default_image_network(shape, classes, options.seed);
  nn::History history =
      nn::fit(net, images.select(training), labels.select(training), optimiser, fit);
  return {
      {std::move(net), {data.classes.begin(), data.classes.end()}},
      std::move(history),
      recolour ? std::ssize(training) - recolour->count(image::Finding::object_and_background) : 0};
}

}  // namespace bifolio::models
