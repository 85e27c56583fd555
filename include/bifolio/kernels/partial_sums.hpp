// A sum over a batch, shared between threads without changing its bits: the batch is cut into
// slices by its shape alone, each slice gets its own sum, and the sums are added in order.
#pragma once

#include "bifolio/core/parallel.hpp"
#include "bifolio/kernels/vector.hpp"

namespace bifolio::kernels {

template <class T>
class PartialSums {
 public:
  /// `size` is a whole number of vectors. Slice 0 is kept in `total` itself, the others in `spare`.
  PartialSums(T* total, Index size, Index slices, Buffer<T>& spare)
      : total_(total), spare_(grow(spare, (slices - 1) * size)), size_(size), slices_(slices) {}

  T* operator[](Index slice) const { return slice == 0 ? total_ : spare_ + (slice - 1) * size_; }

  BIFOLIO_OUT_OF_LINE void add_up(int threads) const {
    using V = Vector<T>;
    if (slices_ == 1) return;
    parallel_ranges(size_ / V::size, 4 * slices_, threads, [&](Range vectors) {
      for (Index slice = 1; slice < slices_; ++slice) {
        const Index first = vectors.begin * V::size;
        add_to(total_ + first, (*this)[slice] + first, vectors.size() * V::size);
      }
    });
  }

 private:
  T* total_;
  T* spare_;
  Index size_;
  Index slices_;
};

}  // namespace bifolio::kernels
