// A network's architecture as JSON, and back.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "bifolio/core/prebuilt.hpp"
#include "bifolio/io/safetensors.hpp"
#include "bifolio/nn/layers.hpp"
#include "bifolio/nn/sequential.hpp"

namespace bifolio::io {

inline constexpr Index max_branch_depth = 16;

/// The kinds of layer that a file may name. Add your own before loading a network that has them.
template <class T>
class LayerRegistry {
 public:
  LayerRegistry() {
    add<nn::AveragePool2d<T>>("average_pool2d");
    add<nn::Conv2d<T>>("conv2d");
    add<nn::Dense<T>>("dense");
    add<nn::Dropout<T>>("dropout");
    add<nn::Embedding<T>>("embedding");
    add<nn::Flatten<T>>("flatten");
    add<nn::MaxOverTime<T>>("max_over_time");
    add<nn::MaxPool2d<T>>("max_pool2d");
    add<nn::Relu<T>>("relu");
    add<nn::Sigmoid<T>>("sigmoid");
    add<nn::Softmax<T>>("softmax");
    add<nn::Tanh<T>>("tanh");
  }

  /// The layer is made by LayerType::from(description) if that exists, and by default if not.
  template <class LayerType>
  LayerRegistry& add(const std::string& kind) {
    makers_[kind] = [](nn::Chain<T>& chain, const nn::Description& description) {
      if constexpr (requires { LayerType::from(description); }) {
        chain.push(LayerType::from(description));
      } else {
        chain.push(LayerType());
      }
    };
    return *this;
  }

  [[nodiscard]] nn::Chain<T> make(const std::vector<nn::Description>& layers) const {
    nn::Chain<T> chain;
    for (const nn::Description& layer : layers) {
      if (layer.kind == "branches") {
        nn::Branches<T> branches;
        for (const auto& branch : layer.branches) branches.add_chain(make(branch));
        chain.push(std::move(branches));
      } else if (const auto maker = makers_.find(layer.kind); maker != makers_.end()) {
        maker->second(chain, layer);
      } else {
        fail("the layer kind '", layer.kind, "' is unknown; add it to the LayerRegistry");
      }
    }
    return chain;
  }

 private:
  std::map<std::string, void (*)(nn::Chain<T>&, const nn::Description&)> makers_;
};

namespace detail {

inline Json layers_to_json(const std::vector<nn::Description>& layers, Index depth) {
  require_between("the depth of nested branches", depth, 0, max_branch_depth);
  Json list = Json::array();
  for (const nn::Description& layer : layers) {
    Json entry = {{"kind", layer.kind}};
    for (const auto& [name, value] : layer.settings) {
      if (!is_finite(value))
        fail("the setting '", name, "' of a ", layer.kind, " layer is not finite");
      const bool whole = std::abs(value) < 0x1p53 && value == std::floor(value);
      entry["settings"][name] = whole ? Json(static_cast<Index>(value)) : Json(value);
    }
    for (const auto& branch : layer.branches)
      entry["branches"].push_back(layers_to_json(branch, depth + 1));
    list.push_back(std::move(entry));
  }
  return list;
}

inline std::vector<nn::Description> layers_from_json(const Json& list, Index depth) {
  require_between("the depth of nested branches", depth, 0, max_branch_depth);
  std::vector<nn::Description> layers;
  for (const Json& entry : list) {
    nn::Description layer{entry.at("kind").get<std::string>()};
    if (entry.contains("settings")) {
      for (const auto& item : entry["settings"].items()) {
        layer.settings.emplace_back(item.key(), item.value().get<double>());
      }
    }
    if (entry.contains("branches")) {
      for (const Json& branch : entry["branches"])
        layer.branches.push_back(layers_from_json(branch, depth + 1));
    }
    layers.push_back(std::move(layer));
  }
  return layers;
}

}  // namespace detail

template <class T>
Json architecture_of(const nn::Sequential<T>& net) {
  const Shape input = net.input_shape();
  return {{"input", {input.height, input.width, input.channels}},
          {"layers", detail::layers_to_json(net.layers().describe(), 0)}};
}

/// The network's parameters have shapes, but no memory yet.
template <class T>
nn::Sequential<T> network_from(const Json& architecture, const LayerRegistry<T>& registry) {
  return with_json_errors("the architecture", [&] {
    const Json& input = architecture.at("input");
    return nn::Sequential<T>::without_values(
        {json_count(input.at(0)), json_count(input.at(1)), json_count(input.at(2))},
        registry.make(detail::layers_from_json(architecture.at("layers"), 0)));
  });
}

BIFOLIO_PREBUILD(nn::Sequential<float> network_from<float>(const Json&,
                                                           const LayerRegistry<float>&));
BIFOLIO_PREBUILD(Json architecture_of<float>(const nn::Sequential<float>&));

}  // namespace bifolio::io
