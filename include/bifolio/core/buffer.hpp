// Storage for kernels: a std::vector that starts on a cache line.
#pragma once

#include <cstddef>
#include <new>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace bifolio {

/// Large blocks also ask for huge pages, which spare random reads most of their address look-ups.
template <class T>
struct AlignedAllocator {
  using value_type = T;

  AlignedAllocator() = default;
  template <class Other>
  explicit AlignedAllocator(const AlignedAllocator<Other>&) {}
  bool operator==(const AlignedAllocator&) const = default;

  T* allocate(std::size_t count) {
    void* const block = ::operator new(count * sizeof(T), alignment(count));
#ifdef MADV_HUGEPAGE
    if (is_large(count)) madvise(block, count * sizeof(T), MADV_HUGEPAGE);
#endif
    return static_cast<T*>(block);
  }

  void deallocate(T* block, std::size_t count) { ::operator delete(block, alignment(count)); }

 private:
  static constexpr std::size_t huge_page = std::size_t{2} << 20;

  static bool is_large(std::size_t count) { return count * sizeof(T) >= huge_page; }
  static std::align_val_t alignment(std::size_t count) {
    return std::align_val_t{is_large(count) ? huge_page : 64};
  }
};

template <class T>
using Buffer = std::vector<T, AlignedAllocator<T>>;

template <class T>
struct UnfilledAllocator : AlignedAllocator<T> {
  using AlignedAllocator<T>::AlignedAllocator;

  void construct(T* place) { ::new (place) T; }
};

/// A Buffer whose new elements hold no value. It is for large arrays that threads are about to
/// fill, so that one thread need not clear them first.
template <class T>
using RawBuffer = std::vector<T, UnfilledAllocator<T>>;

}  // namespace bifolio
