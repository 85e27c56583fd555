#include "cli/common.hpp"

#include <filesystem>
#include <iostream>
#include <set>

namespace bifolio::cli {

void report_skipped(const support::TableReader& table) {
  for (const std::string& sentence : table.skipped()) std::cerr << sentence << '\n';
}

void check_outputs(const std::vector<Path>& outputs, const std::vector<Path>& inputs) {
  std::set<Path> seen;
  for (const Path& output : outputs) {
    if (output.empty()) continue;
    const io::AtomicFile trial(output);
    if (!seen.insert(weakly_canonical(absolute(output))).second) {
      fail(output.string(), " is named for two outputs; give each its own name");
    }
    if (!exists(output)) continue;
    for (const Path& input : inputs) {
      std::error_code missing;
      if (equivalent(output, input, missing)) {
        fail(output.string(), " is also an input; choose another name for the output");
      }
    }
  }
}

}  // namespace bifolio::cli
