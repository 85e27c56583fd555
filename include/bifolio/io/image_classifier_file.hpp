// An image classifier's file: its network, and the names of its classes.
#pragma once

#include <string>
#include <vector>

#include "bifolio/io/model_file.hpp"
#include "bifolio/models/image_classifier.hpp"

namespace bifolio::io {

template <>
struct Format<models::ImageClassifier> {
  static constexpr const char* kind = "image-classifier";

  static void write(const models::ImageClassifier& model, ModelWriter& file) {
    file.add_network(model.network());
    file.set("classes", model.classes());
  }

  static models::ImageClassifier read(const ModelReader& file) {
    file.require_kind(kind);
    return {file.network(LayerRegistry<float>()),
            file.get("classes").get<std::vector<std::string>>()};
  }
};

}  // namespace bifolio::io
