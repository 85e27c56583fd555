// Loads a model file that may be gzipped.
#pragma once

#include <bifolio/io/model_file.hpp>

#include "cli/common.hpp"

namespace bifolio::cli {

template <class Model>
Model load_model(const Path& path) {
  if (path.extension() != ".gz") return io::load<Model>(path);
  return support::parse_file(path, max_model_bytes, io::load_from_memory<Model>);
}

}  // namespace bifolio::cli
