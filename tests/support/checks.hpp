// Random test data, and assertions on arrays and errors.
#pragma once

#include <doctest/doctest.h>

#include <bifolio/core/error.hpp>
#include <bifolio/core/random.hpp>
#include <cmath>
#include <limits>
#include <string>
#include <vector>

namespace bifolio::test {

template <class T>
std::vector<T> random_values(Index count, Random& random, double low = -1, double high = 1) {
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(random.uniform(low, high));
  return values;
}

inline std::vector<int> random_labels(Index count, Index classes, Random& random) {
  return random_values<int>(count, random, 0, static_cast<double>(classes));
}

inline Index random_between(Random& random, Index low, Index high) {
  return low + random.below(high - low + 1);
}

template <class Derived>
auto flat(const Eigen::DenseBase<Derived>& values) {
  const Matrix<typename Derived::Scalar> rows = values;
  return std::vector(rows.data(), rows.data() + rows.size());
}

/// ‖actual − expected‖ / ‖expected‖; infinite if the sizes differ.
template <class Actual, class Expected>
double relative_error(const Actual& actual, const Expected& expected) {
  if (actual.size() != expected.size()) return std::numeric_limits<double>::infinity();
  double difference = 0;
  double norm = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    difference += std::pow(static_cast<double>(actual[i]) - expected[i], 2);
    norm += std::pow(expected[i], 2);
  }
  return difference == 0 ? 0 : std::sqrt(difference / norm);
}

/// The rounding that a few thousand additions may gather.
template <class T>
inline constexpr double tolerance = 200 * std::numeric_limits<T>::epsilon();

/// The message of the Error that `action` throws.
template <class Action>
std::string error_of(const Action& action) {
  try {
    static_cast<void>(action());
  } catch (const Error& error) {
    return error.what();
  }
  return "(no error)";
}

inline bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace bifolio::test

#define CHECK_CONTAINS(text, part)                \
  do {                                            \
    const std::string& whole_ = (text);           \
    INFO(whole_);                                 \
    CHECK(bifolio::test::contains(whole_, part)); \
  } while (false)

/// CHECK_ERROR("part of the message", expression)
#define CHECK_ERROR(part, ...) \
  CHECK_CONTAINS(bifolio::test::error_of([&] { return __VA_ARGS__; }), part)
