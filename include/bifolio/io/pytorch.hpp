// Weights from PyTorch. The other direction needs nothing: a saved network is a valid state_dict.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "bifolio/io/model_file.hpp"

namespace bifolio::io {

/// Sets a network's parameters from a state_dict saved as safetensors. Tensors are found by our
/// names, which are nn.Sequential's. For other modules, `layer_names` maps ours to theirs: {{"0",
/// "conv1"}}. Each parameter must find its tensor, and each tensor be used. If not, this throws and
/// changes nothing.
template <class T>
void load_state_dict(const Path& path, nn::Sequential<T>& net,
                     const std::map<std::string, std::string>& layer_names = {}) {
  const FileBytes bytes(path);
  with_context(path.string(), [&] {
    const TensorReader file(bytes.view());
    std::set<std::string> used;
    std::vector<std::vector<T>> values;
    for (const auto& named : net.parameters()) {
      const std::size_t dot = named.name.rfind('.');
      const auto renamed = layer_names.find(named.name.substr(0, dot));
      const std::string name =
          renamed == layer_names.end() ? named.name : renamed->second + named.name.substr(dot);
      values.push_back(file.values<T>(*used.insert(name).first, named.parameter->shape()));
    }
    for (const auto& entry : file.tensors()) {
      if (!used.contains(entry.first))
        fail("the network has no place for tensor '", entry.first, "'");
    }
    for (std::size_t p = 0; const auto& named : net.parameters())
      named.parameter->assign(values[p++]);
  });
}

}  // namespace bifolio::io
