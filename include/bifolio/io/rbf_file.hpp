// An RBF network's file.
#pragma once

#include <string>
#include <vector>

#include "bifolio/io/model_file.hpp"
#include "bifolio/rbf/network.hpp"

namespace bifolio::io {

template <class T>
struct Format<rbf::Network<T>> {
  static constexpr const char* kind = "rbf";

  static void write(const rbf::Network<T>& net, ModelWriter& file) {
    const auto add = [&](const std::string& name, const Matrix<T>& values) {
      if (!all_finite(values.data(), values.size()))
        fail("cannot save: '", name, "' holds NaN or infinity");
      file.add<T>(name, {values.rows(), values.cols()},
                  {values.data(), static_cast<std::size_t>(values.size())});
    };
    add("offset", net.units().scaling().offset);
    add("scale", net.units().scaling().scale);
    add("centres", net.units().centres());
    add("spreads", net.units().spreads());
    add("weights", net.weights());
    add("bias", net.bias());
  }

  /// A demand model gives its network too.
  static rbf::Network<T> read(const ModelReader& file) {
    const auto get = [&](const std::string& name, Index rows, Index columns) -> Matrix<T> {
      return ConstMatrixView<T>(file.values<T>(name, {rows, columns}).data(), rows, columns);
    };
    const auto& centres = file.tensor("centres").shape;
    const auto& bias = file.tensor("bias").shape;
    if (centres.size() != 2 || bias.size() != 2) fail("the centres and the bias must be matrices");
    const Index units = centres[0];
    const Index inputs = centres[1];
    require_at_least("the number of inputs", inputs, 1);
    rbf::InputScaling<T> scaling;
    scaling.offset = get("offset", 1, inputs);
    scaling.scale = get("scale", 1, inputs);
    return {rbf::GaussianUnits<T>(scaling, get("centres", units, inputs), get("spreads", units, 1)),
            get("weights", units, bias[1]), get("bias", 1, bias[1])};
  }
};

}  // namespace bifolio::io
