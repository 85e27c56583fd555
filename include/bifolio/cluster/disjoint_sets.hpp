// Union-find that many threads can use at once. A set's root is always its lowest member, so the
// result does not depend on the order of the unions.
#pragma once

#include <atomic>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "bifolio/core/eigen.hpp"

namespace bifolio::cluster {

class DisjointSets {
 public:
  explicit DisjointSets(Index count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  std::int32_t find(std::int32_t item) {
    for (std::int32_t parent = load(item); parent != item; parent = load(item)) {
      const std::int32_t above = load(parent);
      if (above != parent) at(item).store(above, std::memory_order_relaxed);  // Halves the path.
      item = above;
    }
    return item;
  }

  void unite(std::int32_t a, std::int32_t b) {
    while ((a = find(a)) != (b = find(b))) {
      if (a < b) std::swap(a, b);
      if (std::int32_t root = a; at(a).compare_exchange_weak(root, b, std::memory_order_relaxed))
        return;
    }
  }

 private:
  std::atomic_ref<std::int32_t> at(std::int32_t item) { return std::atomic_ref(parents_[item]); }
  std::int32_t load(std::int32_t item) { return at(item).load(std::memory_order_relaxed); }

  std::vector<std::int32_t> parents_;
};

}  // namespace bifolio::cluster
