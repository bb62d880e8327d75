// A float vector with the register width of the instruction set that this file is compiled for.
//
// Everything here is in a namespace named after that instruction set. Code that uses it must not
// call inline functions from other namespaces, such as std::max: the linker keeps one copy of each,
// and could select an AVX-512 copy for a CPU without AVX-512.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace bplda::BPLDA_ISA {

#if defined(__AVX512F__)
constexpr int kLanes = 16;
#elif defined(__AVX2__)
constexpr int kLanes = 8;
#else
constexpr int kLanes = 4;
#endif

using Vec = float __attribute__((vector_size(kLanes * sizeof(float))));
using IntVec = std::int32_t __attribute__((vector_size(kLanes * sizeof(float))));
using UnsignedVec = std::uint32_t __attribute__((vector_size(kLanes * sizeof(float))));
using UnalignedVec [[gnu::aligned(4)]] = Vec;
static_assert(alignof(UnalignedVec) == alignof(float));
using LaneIndices = std::make_integer_sequence<int, kLanes>;

inline Vec load(const float* source) { return *reinterpret_cast<const UnalignedVec*>(source); }
inline void store(float* destination, Vec value) {
  *reinterpret_cast<UnalignedVec*>(destination) = value;
}
inline Vec splat(float value) { return value - Vec{}; }

// Returns `length` rounded up to a multiple of kLanes.
constexpr std::ptrdiff_t round_up_to_lanes(std::ptrdiff_t length) {
  return (length + kLanes - 1) / kLanes * kLanes;
}

// Both return `b` where `a` is NaN.
template <class T>
T max(T a, T b) {
  return a > b ? a : b;
}
template <class T>
T min(T a, T b) {
  return a < b ? a : b;
}
inline Vec abs(Vec x) { return __builtin_bit_cast(Vec, __builtin_bit_cast(IntVec, x) & INT32_MAX); }
inline Vec clamp(Vec x, float bound) { return min(max(x, splat(-bound)), splat(bound)); }

template <int... Lane>
IntVec get_lane_indices(std::integer_sequence<int, Lane...> /*lanes*/) {
  return IntVec{Lane...};
}

// Returns `value` in the first `count` lanes and `fill` in the others.
inline Vec keep_first_lanes(Vec value, std::ptrdiff_t count, float fill = 0) {
  return get_lane_indices(LaneIndices{}) < static_cast<std::int32_t>(count) ? value : splat(fill);
}

inline Vec sqrt(Vec x) {
#if defined(__AVX512F__)
  return _mm512_maskz_sqrt_ps(0xFFFF, x);
#elif defined(__AVX2__)
  return _mm256_sqrt_ps(x);
#elif defined(__SSE2__)
  return _mm_sqrt_ps(x);
#elif defined(__aarch64__)
  return vsqrtq_f32(x);
#else
  return Vec{__builtin_sqrtf(x[0]), __builtin_sqrtf(x[1]), __builtin_sqrtf(x[2]),
             __builtin_sqrtf(x[3])};
#endif
}

template <int... Index>
Vec shuffle(Vec a, Vec b) {
#if defined(__clang__)
  return __builtin_shufflevector(a, b, Index...);
#else
  return __builtin_shuffle(a, b, IntVec{Index...});
#endif
}

// Butterfly step: swaps the lanes of `a` whose index has the bit `Distance` set with the lanes of
// `b` whose index has it clear.
template <int Distance, int... Lane>
[[gnu::always_inline]] inline void swap_lanes(Vec& a, Vec& b,
                                              std::integer_sequence<int, Lane...> /*lanes*/) {
  const Vec low = shuffle<((Lane & Distance) != 0 ? kLanes + Lane - Distance : Lane)...>(a, b);
  b = shuffle<((Lane & Distance) != 0 ? kLanes + Lane : Lane + Distance)...>(a, b);
  a = low;
}

// Transposes kLanes vectors in place.
template <int Distance = kLanes / 2>
[[gnu::always_inline]] inline void transpose(Vec* rows) {
#pragma GCC unroll 16
  for (int i = 0; i < kLanes; ++i) {
    if ((i & Distance) == 0) swap_lanes<Distance>(rows[i], rows[i + Distance], LaneIndices{});
  }
  if constexpr (Distance > 1) transpose<Distance / 2>(rows);
}

// Lane i of the result is the sum of rows[i], or zero from `Count` on. Overwrites `rows`.
template <int Count, int Distance = 1>
[[gnu::always_inline]] inline Vec reduce_rows(Vec* rows) {
  constexpr int kPairs = (Count + 1) / 2;
#pragma GCC unroll 8
  for (std::ptrdiff_t i = 0; i < kPairs; ++i) {
    Vec a = rows[2 * i];
    Vec b = 2 * i + 1 < Count ? rows[2 * i + 1] : Vec{};
    swap_lanes<Distance>(a, b, LaneIndices{});
    rows[i] = a + b;
  }
  if constexpr (2 * Distance < kLanes) return reduce_rows<kPairs, 2 * Distance>(rows);
  return rows[0];
}

template <int Distance = kLanes / 2, class Operation, int... Lane>
Vec reduce_lanes(Vec x, Operation operation, std::integer_sequence<int, Lane...> lanes) {
  x = operation(x, shuffle<(Lane ^ Distance)...>(x, x));
  if constexpr (Distance > 1) return reduce_lanes<Distance / 2>(x, operation, lanes);
  return x;
}

// Horizontal sum and maximum, broadcast to every lane.
inline Vec reduce_sum(Vec x) {
  return reduce_lanes(x, [](Vec a, Vec b) { return a + b; }, LaneIndices{});
}
inline Vec reduce_max(Vec x) {
  return reduce_lanes(x, [](Vec a, Vec b) { return max(a, b); }, LaneIndices{});
}

}  // namespace bplda::BPLDA_ISA
