// Values that are computed from a parameter, such as Winograd's transformed weights. They are made
// again, in place, on the first use after the parameter changes.
#pragma once

#include <atomic>
#include <mutex>

#include "bifolio/core/eigen.hpp"

namespace bifolio::nn {

template <class T>
class DerivedValues {
 public:
  DerivedValues() = default;
  DerivedValues(const DerivedValues& /*other*/) noexcept {}
  DerivedValues& operator=(
      const DerivedValues& /*other*/) noexcept {  // NOLINT(*-self-assignment,cert-oop54-cpp)
    expire();
    return *this;
  }
  ~DerivedValues() = default;

  /// Looks first, so that threads which update a parameter together do not fight over the flag.
  void expire() {
    if (fresh_.load(std::memory_order_relaxed)) fresh_.store(false, std::memory_order_relaxed);
  }

  /// The `size` values that fill(pointer) writes. Any number of threads may ask at once.
  template <class Fill>
  const T* get(Index size, const Fill& fill) const {
    if (!fresh_.load(std::memory_order_acquire)) {
      const std::scoped_lock lock(filling_);
      if (!fresh_.load(std::memory_order_relaxed)) fill(grow(values_, size));
      fresh_.store(true, std::memory_order_release);
    }
    return values_.data();
  }

 private:
  mutable Buffer<T> values_;
  mutable std::atomic<bool> fresh_ = false;
  mutable std::mutex filling_;
};

}  // namespace bifolio::nn
