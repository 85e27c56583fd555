// One SIMD register of floats or doubles. This is the only header that names Eigen::internal.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <numbers>
#include <utility>

#include "bifolio/core/eigen.hpp"
#include "bifolio/core/hints.hpp"

namespace bifolio::kernels {

/// Whether loading or storing part of a vector costs no more than the whole.
#if defined(EIGEN_VECTORIZE_AVX512)
inline constexpr bool has_masks = true;
#else
inline constexpr bool has_masks = false;
#endif

#if defined(EIGEN_VECTORIZE_AVX512) || defined(__aarch64__)
inline constexpr int vector_registers = 32;
#else
inline constexpr int vector_registers = 16;
#endif

// Packet types carry attributes that GCC drops, harmlessly, in template arguments.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wignored-attributes"

template <class T>
struct Vector {
  using Traits = Eigen::internal::packet_traits<T>;
  using Packet = typename Traits::type;
  static constexpr Index size = Traits::size;

  Packet packet;

  static Vector all(T value) { return {Eigen::internal::pset1<Packet>(value)}; }
  static Vector zero() { return all(0); }
  static Vector load(const T* from) { return {Eigen::internal::ploadu<Packet>(from)}; }
  void store(T* to) const { Eigen::internal::pstoreu(to, packet); }

  /// The first `count` lanes; the others are zero. Touches no memory beyond them.
  static Vector load(const T* from, Index count) {
#if defined(EIGEN_VECTORIZE_AVX512)
    if constexpr (sizeof(T) == 4) {
      return {_mm512_maskz_loadu_ps(first_lanes(count), from)};
    } else {
      return {_mm512_maskz_loadu_pd(first_lanes(count), from)};
    }
#elif defined(EIGEN_VECTORIZE_AVX)
    if constexpr (sizeof(T) == 4) {
      return {_mm256_maskload_ps(from, first_lanes(count))};
    } else {
      return {_mm256_maskload_pd(from, first_lanes(count))};
    }
#else
    std::array<T, size> lanes{};
    for (Index i = 0; i < size; ++i) lanes[i] = i < count ? from[i] : 0;
    return load(lanes.data());
#endif
  }

  void store(T* to, Index count) const {
#if defined(EIGEN_VECTORIZE_AVX512)
    if constexpr (sizeof(T) == 4) {
      _mm512_mask_storeu_ps(to, first_lanes(count), packet);
    } else {
      _mm512_mask_storeu_pd(to, first_lanes(count), packet);
    }
#else
    // AVX's masked store is very slow on AMD. Pieces of 4, 2 and 1 lanes make any count.
    std::array<T, size> lanes;
    store(lanes.data());
    Index done = 0;
    BIFOLIO_UNROLL
    for (Index piece = size; piece > 0; piece /= 2) {
      if ((count & piece) == 0) continue;
      std::memcpy(to + done, lanes.data() + done, piece * sizeof(T));
      done += piece;
    }
#endif
  }

  friend Vector operator+(Vector a, Vector b) {
    return {Eigen::internal::padd(a.packet, b.packet)};
  }
  friend Vector operator-(Vector a, Vector b) {
    return {Eigen::internal::psub(a.packet, b.packet)};
  }
  friend Vector operator*(Vector a, Vector b) {
    return {Eigen::internal::pmul(a.packet, b.packet)};
  }
  friend Vector operator/(Vector a, Vector b) {
    return {Eigen::internal::pdiv(a.packet, b.packet)};
  }

  /// a·b + c.
  friend Vector multiply_add(Vector a, Vector b, Vector c) {
    return {Eigen::internal::pmadd(a.packet, b.packet, c.packet)};
  }

  /// a < b ? yes : no, lane by lane. A NaN compares false.
  friend Vector if_less(Vector a, Vector b, Vector yes, Vector no) {
    // Eigen's pselect takes twice as many AVX-512 instructions.
    return {a.packet < b.packet ? yes.packet : no.packet};
  }

  /// Bit i is set if a < b in lane i.
  friend unsigned bits_where_less(Vector a, Vector b) {
#if defined(EIGEN_VECTORIZE_AVX512)
    if constexpr (sizeof(T) == 4) {
      return _mm512_cmp_ps_mask(a.packet, b.packet, _CMP_LT_OQ);
    } else {
      return _mm512_cmp_pd_mask(a.packet, b.packet, _CMP_LT_OQ);
    }
#else
    static constexpr std::array<T, 8> bits{1, 2, 4, 8, 16, 32, 64, 128};
    return static_cast<unsigned>(if_less(a, b, load(bits.data()), zero()).sum());
#endif
  }

  /// a is NaN ? a : other.
  friend Vector nan_or(Vector a, Vector other) {
    return {a.packet == a.packet ? other.packet : a.packet};  // NOLINT(misc-redundant-expression)
  }

  /// max(a, 0), keeping NaN.
  friend Vector relu(Vector a) { return if_less(a, zero(), zero(), a); }

  /// These three are unspecified for NaN.
  friend Vector min(Vector a, Vector b) { return {Eigen::internal::pmin(a.packet, b.packet)}; }
  friend Vector max(Vector a, Vector b) { return {Eigen::internal::pmax(a.packet, b.packet)}; }
  friend Vector clamp(Vector a, Vector low, Vector high) { return min(max(a, low), high); }

  friend Vector abs(Vector a) { return {Eigen::internal::pabs(a.packet)}; }
  friend Vector sqrt(Vector a) { return {Eigen::internal::psqrt(a.packet)}; }

  /// For finite a.
  friend Vector exp(Vector a) {
#if defined(EIGEN_VECTORIZE_AVX512)
    // eᵃ = 2ⁿ · eʳ, with |r| ≤ ½ ln 2. One instruction scales by 2ⁿ, which Eigen does not use.
    constexpr int degree = sizeof(T) == 4 ? 7 : 13;
    const Vector n{Eigen::internal::print((a * all(std::numbers::log2e_v<T>)).packet)};
    // ln 2 is taken in two parts, so that n times the first is exact.
    constexpr long double ln2 = std::numbers::ln2_v<long double>;
    constexpr T first = T{355} / 512;
    const Vector r =
        multiply_add(n, all(static_cast<T>(first - ln2)), multiply_add(n, all(-first), a));
    Vector series = zero();
    double factorial = degree == 7 ? 5040 : 6227020800;
    BIFOLIO_UNROLL
    for (int k = degree; k >= 0; factorial /= std::max(k--, 1)) {
      const Vector term = all(static_cast<T>(1 / factorial));
      series = k == degree ? term : multiply_add(series, r, term);
    }
    if constexpr (sizeof(T) == 4) {
      return {_mm512_scalef_ps(series.packet, n.packet)};
    } else {
      return {_mm512_scalef_pd(series.packet, n.packet)};
    }
#else
    if constexpr (Traits::HasExp != 0) {
      return {Eigen::internal::pexp(a.packet)};
    } else {
      return a.each_lane([](T x) { return std::exp(x); });
    }
#endif
  }

  friend Vector log(Vector a) {
    if constexpr (Traits::HasLog != 0) {
      return {Eigen::internal::plog(a.packet)};
    } else {
      return a.each_lane([](T x) { return std::log(x); });
    }
  }

  friend Vector tanh(Vector a) {
    if constexpr (Traits::HasTanh != 0) {
      return {Eigen::internal::ptanh(a.packet)};
    } else {
      return a.each_lane([](T x) { return std::tanh(x); });
    }
  }

  [[nodiscard]] T maximum() const { return Eigen::internal::predux_max(packet); }
  [[nodiscard]] T sum() const { return Eigen::internal::predux(packet); }

  /// to[i] = vectors[i].sum(), for fewer shuffles. Up to one vector past them is overwritten.
  template <std::size_t Count>
  [[gnu::always_inline]] static void store_sums(std::array<Vector, Count> vectors, T* to) {
    // Each pass adds neighbouring lanes, and so packs two vectors into one.
    std::size_t count = Count;
    BIFOLIO_UNROLL
    for (Index lanes = size; lanes > 1; lanes /= 2, count = (count + 1) / 2) {
      BIFOLIO_UNROLL
      for (std::size_t i = 0; i < Count; i += 2) {
        if (i >= count) continue;
        const Vector second = vectors[std::min(i + 1, count - 1)];
        vectors[i / 2] = add_neighbours(vectors[i], second, std::make_index_sequence<size>());
      }
    }
    for (std::size_t i = 0; i < count; ++i) vectors[i].store(to + i * size);
  }

  /// Transposes a block of size × size values. Rows of `from` past `from_rows` count as zero, and
  /// only the first `to_rows` rows of the result are stored.
  static void transpose(const T* from, Index from_stride, Index from_rows, T* to, Index to_stride,
                        Index to_rows) {
    Eigen::internal::PacketBlock<Packet, size> block;
    BIFOLIO_UNROLL
    for (Index i = 0; i < size; ++i) {
      block.packet[i] = (i < from_rows ? load(from + i * from_stride) : zero()).packet;
    }
    Eigen::internal::ptranspose(block);
    BIFOLIO_UNROLL
    for (Index i = 0; i < size; ++i) {
      if (i < to_rows) Vector{block.packet[i]}.store(to + i * to_stride);
    }
  }

 private:
  template <std::size_t... Lane>
  static Vector add_neighbours(Vector a, Vector b, std::index_sequence<Lane...>) {
    if constexpr (size == 1) {
      return a;
    } else {
      return Vector{__builtin_shufflevector(a.packet, b.packet, (2 * Lane)...)} +
             Vector{__builtin_shufflevector(a.packet, b.packet, (2 * Lane + 1)...)};
    }
  }

#if defined(EIGEN_VECTORIZE_AVX512)
  static auto first_lanes(Index count) {
    using Mask = std::conditional_t<sizeof(T) == 4, __mmask16, __mmask8>;
    return static_cast<Mask>((1U << count) - 1);
  }
#elif defined(EIGEN_VECTORIZE_AVX)
  static __m256i first_lanes(Index count) {
    static constexpr std::array<int, 16> masks{-1, -1, -1, -1, -1, -1, -1, -1};
    __m256i mask;
    std::memcpy(&mask, masks.data() + 8 - count * (8 / size), sizeof(mask));
    return mask;
  }
#endif

  template <class Function>
  [[nodiscard]] Vector each_lane(const Function& function) const {
    std::array<T, size> lanes{};
    store(lanes.data());
    for (T& lane : lanes) lane = function(lane);
    return load(lanes.data());
  }
};

#pragma GCC diagnostic pop

enum class Access : std::uint8_t { read, write };

/// Starts loading values that will be needed soon. It must be inlined: GCC deletes calls to a
/// function that does nothing but prefetch.
template <Access access = Access::write, class T>
[[gnu::always_inline]] inline void prefetch(const T* values, Index count) {
  for (Index i = 0; i < count; i += 64 / sizeof(T))
    __builtin_prefetch(values + i, access == Access::write ? 1 : 0);
}

/// A whole vector's place in an array.
template <class T>
struct WholeLanes {
  Index offset;

  Vector<T> load(const T* array) const { return Vector<T>::load(array + offset); }
  void store(T* array, Vector<T> value) const { value.store(array + offset); }
};

/// The place of an array's last, partial vector.
template <class T>
struct PartialLanes {
  Index offset;
  Index count;

  Vector<T> load(const T* array) const { return Vector<T>::load(array + offset, count); }
  void store(T* array, Vector<T> value) const { value.store(array + offset, count); }
};

/// Calls body(lanes) along arrays of `count` values. The tail goes through the same vector
/// arithmetic as the rest, so a value's result does not depend on where it stands.
template <class T, class Body>
[[gnu::always_inline]] inline void for_each_vector(Index count, const Body& body) {
  Index i = 0;
  for (; i + Vector<T>::size <= count; i += Vector<T>::size) body(WholeLanes<T>{i});
  if (i < count) body(PartialLanes<T>{i, count - i});
}

/// total += part.
template <class T>
void add_to(T* total, const T* part, Index count) {
  for_each_vector<T>(count,
                     [=](auto lanes) { lanes.store(total, lanes.load(total) + lanes.load(part)); });
}

}  // namespace bifolio::kernels
