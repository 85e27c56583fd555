// Checks on numbers. They read the bits, so they still work under -ffast-math.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>

#include "bifolio/core/eigen.hpp"
#include "bifolio/core/error.hpp"
#include "bifolio/core/hints.hpp"

namespace bifolio {

namespace detail {

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

// NaN and ±∞ are the values whose exponent bits are all set. Only then does adding 1 to the
// exponent carry into the sign.
template <std::floating_point T>
BitsOf<T> exponent_carry(const T& value) {
  constexpr BitsOf<T> exponent_one = BitsOf<T>{1} << (std::numeric_limits<T>::digits - 1);
  constexpr BitsOf<T> sign = BitsOf<T>{1} << (8 * sizeof(T) - 1);
  BitsOf<T> bits = 0;
  std::memcpy(&bits, &value, sizeof(bits));
  return ((bits & ~sign) + exponent_one) & sign;
}

}  // namespace detail

template <std::floating_point T>
bool is_finite(const T& value) {
  return detail::exponent_carry(value) == 0;
}

template <std::floating_point T>
BIFOLIO_OUT_OF_LINE bool all_finite(const T* values, Index count) {
  detail::BitsOf<T> carries = 0;
  BIFOLIO_SIMD_LOOP(reduction(| : carries))
  for (Index i = 0; i < count; ++i) carries |= detail::exponent_carry(values[i]);
  return carries == 0;
}

inline void require_between(std::string_view field, Index value, Index low, Index high) {
  require(low <= value && value <= high, field, value, "be from ", low, " to ", high);
}

inline void require_at_least(std::string_view field, Index value, Index low) {
  require(value >= low, field, value, "be at least ", low);
}

inline void require_positive(std::string_view field, const double& value) {
  require(is_finite(value) && value > 0, field, value, "be a finite number above 0");
}

inline void require_non_negative(std::string_view field, const double& value) {
  require(is_finite(value) && value >= 0, field, value, "be a finite number, 0 or more");
}

/// 0 ≤ value ≤ 1.
inline void require_probability(std::string_view field, const double& value) {
  require(is_finite(value) && value >= 0 && value <= 1, field, value, "be from 0 to 1");
}

/// 0 ≤ value < 1.
inline void require_fraction(std::string_view field, const double& value) {
  require(is_finite(value) && value >= 0 && value < 1, field, value, "be at least 0 and below 1");
}

}  // namespace bifolio
