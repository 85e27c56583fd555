// Sixteen doubles, one for each point of a leaf, and sets of those points.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "bifolio/cluster/point_tree.hpp"
#include "bifolio/kernels/vector.hpp"

namespace bifolio::cluster {

/// Bit i stands for lane i.
using LaneSet = std::uint32_t;

inline LaneSet first_lanes(Index count) { return (LaneSet{1} << count) - 1; }

template <class Visit>
[[gnu::always_inline]] inline void for_each_lane(LaneSet set, const Visit& visit) {
  for (; set != 0; set &= set - 1) visit(Index{std::countr_zero(set)});
}

template <class T>
struct Lanes {
  using V = kernels::Vector<T>;
  static constexpr int vectors = PointTree::lanes / V::size;

  std::array<V, vectors> parts;

  /// Part v is make(v).
  template <class Make>
  [[gnu::always_inline]] static Lanes of(const Make& make) {
    Lanes lanes;
    BIFOLIO_UNROLL
    for (int v = 0; v < vectors; ++v) lanes.parts[v] = make(v);
    return lanes;
  }

  static Lanes all(T value) {
    return of([=](int) { return V::all(value); });
  }
  static Lanes load(const T* from) {
    return of([=](int v) { return V::load(from + v * V::size); });
  }
  V operator[](int v) const { return parts[v]; }

  void store(T* to) const {
    for (int v = 0; v < vectors; ++v) parts[v].store(to + v * V::size);
  }

  /// The lanes that are not above `limit`.
  [[nodiscard, gnu::always_inline]] LaneSet at_most(const Lanes& limit) const {
    LaneSet above = 0;
    BIFOLIO_UNROLL
    for (int v = 0; v < vectors; ++v)
      above |= bits_where_less(limit.parts[v], parts[v]) << (v * V::size);
    return above ^ first_lanes(PointTree::lanes);
  }
};

}  // namespace bifolio::cluster
