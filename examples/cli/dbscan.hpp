// bifolio dbscan
#pragma once

#include <string>
#include <vector>

#include "cli/common.hpp"

namespace bifolio::cli {

struct DbscanArguments : TableArguments {
  std::vector<std::string> columns;
  std::string weight;
  double eps = 0;
  std::ptrdiff_t min_samples = 0;
};

void cluster_rows(const DbscanArguments& arguments);

}  // namespace bifolio::cli
