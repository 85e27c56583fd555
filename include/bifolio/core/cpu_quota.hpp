// A container may see all of its host's processors, and yet be allowed the time of only a few. More
// threads than that would spend their allowance waiting for each other.
#pragma once

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <string>
#include <string_view>

#include "bifolio/core/error.hpp"

namespace bifolio {

namespace detail {

// Empty if the file cannot be read.
[[gnu::cold]] inline std::string read_small_file(const std::string& path) {
  std::array<char, 4096> text{};
  if (std::FILE* const file = std::fopen(path.c_str(), "r")) {
    text[std::fread(text.data(), 1, text.size() - 1, file)] = 0;
    static_cast<void>(std::fclose(file));
  }
  return text.data();
}

// For "QUOTA PERIOD". A quota of "max" or −1 is no limit.
[[gnu::cold]] inline long processors_in(const std::string& text) {
  char* rest = nullptr;
  const long quota = std::strtol(text.c_str(), &rest, 10);
  const long period = std::strtol(rest, nullptr, 10);
  return quota > 0 && period > 0 ? (quota + period - 1) / period : std::numeric_limits<int>::max();
}

}  // namespace detail

/// The processors' worth of time that Linux's control groups allow this process, rounded up. `root`
/// is where /proc and /sys are.
[[gnu::cold]] inline int cpu_quota(const std::string& root = "") {
  using detail::read_small_file;
  const std::string groups = concat(root, "/sys/fs/cgroup");
  long least =
      detail::processors_in(concat(read_small_file(concat(groups, "/cpu/cpu.cfs_quota_us")),
                                   read_small_file(concat(groups, "/cpu/cpu.cfs_period_us"))));
  // In version 2, the process's own group and each one above it can set a limit.
  const std::string membership = read_small_file(concat(root, "/proc/self/cgroup"));
  std::string_view group = membership;
  const std::size_t start = group.find("0::/");
  group = start == std::string_view::npos
              ? ""
              : group.substr(start + 3, group.find('\n', start) - start - 3);
  for (;; group = group.substr(0, group.rfind('/'))) {
    least =
        std::min(least, detail::processors_in(read_small_file(concat(groups, group, "/cpu.max"))));
    if (group.empty()) break;
  }
  return static_cast<int>(least);
}

}  // namespace bifolio
