// Inverted dropout: out[i] = in[i] / (1 − rate) with probability 1 − rate, and 0 otherwise.
// Whether value i is kept is a hash of i and a key, so no mask is stored: the backward pass calls
// the same function with the same key.
#pragma once

#include <cstdint>

#include "bifolio/core/eigen.hpp"
#include "bifolio/core/hints.hpp"

namespace bifolio::kernels {

template <class T>
T dropout_scale(double rate) {
  return rate < 1 ? static_cast<T>(1 / (1 - rate)) : 0;
}

/// `in` and `out` may be the same array.
template <class T>
BIFOLIO_OUT_OF_LINE void dropout(const T* in, Index count, double rate, std::uint64_t key, T* out) {
  const auto threshold = static_cast<std::int32_t>(rate * 0x1p30);
  const auto low = static_cast<std::uint32_t>(key);
  const auto high = static_cast<std::uint32_t>(key >> 32);
  const T scale = dropout_scale<T>(rate);
  const auto size = static_cast<std::int32_t>(count);
  BIFOLIO_SIMD_LOOP()
  for (std::int32_t i = 0; i < size; ++i) {
    // The constants are those of Wellons's lowbias32 integer hash.
    std::uint32_t hash = static_cast<std::uint32_t>(i) + low;
    hash = (hash ^ (hash >> 16)) * 0x7feb352dU + high;
    hash = (hash ^ (hash >> 15)) * 0x846ca68bU;
    out[i] = in[i] * (static_cast<std::int32_t>(hash >> 2) >= threshold ? scale : T{0});
  }
}

}  // namespace bifolio::kernels
