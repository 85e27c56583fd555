// A prefix dictionary. An edge (node, character) is one slot of a flat hash table, so a step costs
// about one cache line, and that line can be fetched ahead of time. A small Bloom filter answers
// for most edges that do not exist.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string_view>
#include <utility>

#include "bifolio/core/eigen.hpp"

namespace bifolio::text {

class Trie {
 public:
  static constexpr std::uint32_t root = 1;

  struct Edge {
    std::uint64_t key = 0;    ///< 0 in an empty slot.
    std::uint32_t node = 0;   ///< Where it leads; 0 if no longer word starts this way.
    std::uint32_t value = 0;  ///< 0 unless a word ends here.
  };

  /// Room for about this many edges. It grows if there are more.
  explicit Trie(Index edges) { resize(std::bit_ceil(static_cast<std::size_t>(2 * edges + 16))); }

  static std::uint64_t key(std::uint32_t node, char32_t c) { return std::uint64_t{node} << 32 | c; }

  /// False only if there is no such edge.
  [[nodiscard]] bool may_hold(std::uint64_t key) const {
    return (~filter_[home(key) / slots_per_word] & filter_bits(key)) == 0;
  }

  [[gnu::always_inline]] void prefetch(std::uint64_t key) const {
    __builtin_prefetch(&slots_[home(key)]);
  }

  /// An empty edge if there is none.
  [[nodiscard]] const Edge& find(std::uint64_t key) const { return slots_[place_of(key)]; }

  /// The value of a word, which is added if it is new. Valid until the next call.
  std::uint32_t& operator[](std::u32string_view word) {
    while (8 * (edges_ + word.size()) > 5 * slots_.size()) resize(2 * slots_.size());
    Edge* edge = &insert(key(root, word[0]));
    for (const char32_t c : word.substr(1)) {
      if (edge->node == 0) edge->node = ++nodes_;
      edge = &insert(key(edge->node, c));
    }
    return edge->value;
  }

 private:
  static constexpr std::size_t slots_per_word = 16;

  static std::uint64_t hash(std::uint64_t key) { return key * 0x9e3779b97f4a7c15; }
  [[nodiscard]] std::size_t home(std::uint64_t key) const { return hash(key) >> shift_; }
  static std::uint64_t filter_bits(std::uint64_t key) {
    return std::uint64_t{1} << (hash(key) >> 32 & 63) | std::uint64_t{1} << (hash(key) >> 38 & 63);
  }

  [[nodiscard]] std::size_t place_of(std::uint64_t key) const {
    std::size_t place = home(key);
    // One branch for "found" and "absent" alike: only a collision is mispredicted.
    while (std::min(slots_[place].key ^ key, slots_[place].key) != 0)
      place = (place + 1) & (slots_.size() - 1);
    return place;
  }

  Edge& insert(std::uint64_t key) {
    Edge& edge = slots_[place_of(key)];
    edges_ += edge.key == 0 ? 1 : 0;
    edge.key = key;
    filter_[home(key) / slots_per_word] |= filter_bits(key);
    return edge;
  }

  void resize(std::size_t slots) {
    const Buffer<Edge> old = std::exchange(slots_, Buffer<Edge>(slots));
    shift_ = 64 - std::countr_zero(slots);
    filter_.assign(slots / slots_per_word, 0);
    edges_ = 0;
    for (const Edge& edge : old) {
      if (edge.key != 0) insert(edge.key) = edge;
    }
  }

  Buffer<Edge> slots_;
  Buffer<std::uint64_t> filter_;
  int shift_ = 0;
  std::size_t edges_ = 0;
  std::uint32_t nodes_ = root;
};

}  // namespace bifolio::text
