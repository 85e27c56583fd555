// The register tile: a matrix product whose rows and terms are found through tables of offsets.
//
//   out[row.target + j] = start + Σ_term a[row.source + term.source] · b[term.target + j]
//
// With the right tables this is a dense layer, a convolution, or either of their gradients (see
// convolution.hpp), and no input is ever copied into a patch matrix. Each output adds its terms in
// table order, so its bits do not depend on how the rows are tiled or shared between threads.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "bifolio/core/prebuilt.hpp"
#include "bifolio/kernels/vector.hpp"

namespace bifolio::kernels {

/// A pair of offsets, in elements.
struct Link {
  std::int32_t source;
  std::int32_t target;

  bool operator==(const Link&) const = default;
};

inline Link make_link(Index source, Index target) {
  return {static_cast<std::int32_t>(source), static_cast<std::int32_t>(target)};
}

/// A tile's sums, one row of b and one broadcast value must all fit in the registers.
inline constexpr int max_tile_vectors = vector_registers == 32 ? 4 : 2;
constexpr int tile_rows(int vectors) { return vectors == max_tile_vectors ? 6 : 8; }

template <class T>
inline constexpr Index max_tile_columns = max_tile_vectors * Vector<T>::size;

template <class T>
struct Product {
  const T* a = nullptr;
  const T* b = nullptr;  ///< Readable up to a whole number of vectors past each term's offset.
  T* out = nullptr;
  std::span<const Link> rows{};
  std::span<const Link> terms{};
  Index columns = 0;        ///< At most max_tile_columns.
  const T* bias = nullptr;  ///< Where the sums start, padded like b; null for zero.
  bool accumulate = false;  ///< Start from what `out` holds instead.
  bool relu = false;
};

namespace detail {

template <class T, int Rows, int Vectors>
BIFOLIO_OUT_OF_LINE void multiply_tiles(const Product<T>& product, const Link* rows, Index tiles) {
  using V = Vector<T>;
  static constexpr std::array<T, max_tile_columns<T>> zeros{};
  const T* const bias = product.bias != nullptr ? product.bias : zeros.data();
  const Index last_lanes = product.columns - (Vectors - 1) * V::size;
  const auto is_partial = [&](int v) {
    return v == Vectors - 1 && (has_masks || last_lanes < V::size);
  };

  for (; tiles > 0; --tiles, rows += Rows) {
    std::array<std::array<V, Vectors>, Rows> sum;
    std::array<const T*, Rows> a;
    BIFOLIO_UNROLL
    for (int r = 0; r < Rows; ++r) {
      a[r] = product.a + rows[r].source;
      const T* start = product.accumulate ? product.out + rows[r].target : bias;
      BIFOLIO_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        const T* from = start + v * V::size;
        sum[r][v] = is_partial(v) ? V::load(from, last_lanes) : V::load(from);
      }
    }

    for (const Link term : product.terms) {
      std::array<V, Vectors> b;
      BIFOLIO_UNROLL
      for (int v = 0; v < Vectors; ++v) b[v] = V::load(product.b + term.target + v * V::size);
      BIFOLIO_UNROLL
      for (int r = 0; r < Rows; ++r) {
        const V factor = V::all(a[r][term.source]);
        BIFOLIO_UNROLL
        for (int v = 0; v < Vectors; ++v) sum[r][v] = multiply_add(factor, b[v], sum[r][v]);
      }
    }

    if (product.relu) {
      BIFOLIO_UNROLL
      for (int r = 0; r < Rows; ++r) {
        BIFOLIO_UNROLL
        for (int v = 0; v < Vectors; ++v) sum[r][v] = relu(sum[r][v]);
      }
    }
    T* const out = product.out;
    BIFOLIO_UNROLL
    for (int r = 0; r < Rows; ++r) {
      T* const row = out + rows[r].target;
      BIFOLIO_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        const V value = sum[r][v];
        is_partial(v) ? value.store(row + v * V::size, last_lanes) : value.store(row + v * V::size);
      }
    }
  }
}

// Full tiles first, then smaller ones for the rows left over.
template <class T, int Vectors = max_tile_vectors>
void multiply_rows(const Product<T>& product) {
  if constexpr (Vectors > 1) {
    if (product.columns <= (Vectors - 1) * Vector<T>::size) {
      multiply_rows<T, Vectors - 1>(product);
      return;
    }
  }
  const Link* rows = product.rows.data();
  Index left = std::ssize(product.rows);
  const auto take = [&]<int Rows>() {
    if (left >= Rows) multiply_tiles<T, Rows, Vectors>(product, rows, left / Rows);
    rows += left - left % Rows;
    left %= Rows;
  };
  take.template operator()<tile_rows(Vectors)>();
  take.template operator()<4>();
  take.template operator()<2>();
  take.template operator()<1>();
}

}  // namespace detail

/// Works through the terms in blocks of at most `block`, so that the part of b in use stays cached.
template <class T>
void multiply(const Product<T>& product, Index block) {
  const Index terms = std::ssize(product.terms);
  const Index step = terms <= block ? terms : ceil_div(terms, ceil_div(terms, block));
  Product<T> part = product;
  Index done = 0;
  do {
    part.terms = product.terms.subspan(done, std::min(step, terms - done));
    done += step;
    part.relu = product.relu && done >= terms;
    detail::multiply_rows(part);
    part.accumulate = true;
  } while (done < terms);
}

BIFOLIO_PREBUILD(void multiply<float>(const Product<float>&, Index));
BIFOLIO_PREBUILD(void multiply<double>(const Product<double>&, Index));

}  // namespace bifolio::kernels
