// Elementary functions on vectors, accurate to a few units in the last place.
#pragma once

#include "simd/vector.h"

namespace bplda::BPLDA_ISA {

constexpr float kLn2 = 0.69314718056F;

// Arguments are clamped to [-87, 87], so the result is always a normal number.
inline Vec exp(Vec x) {
  // 1.5 * 2^23: adding it rounds to an integer in the low mantissa bits.
  constexpr float kRoundingBias = 12582912.0F;
  constexpr float kLn2High = 0.693359375F;
  constexpr float kLn2Low = -2.12194440e-4F;
  x = clamp(x, 87.0F);
  const Vec shifted = x * (1 / kLn2) + kRoundingBias;
  const Vec exponent = shifted - kRoundingBias;
  const Vec r = x - exponent * kLn2High - exponent * kLn2Low;
  const Vec tail = 1.0F / 6 + r * (1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720)));
  const Vec series = 1.0F + r * (1.0F + r * (0.5F + r * tail));
  return __builtin_bit_cast(Vec, __builtin_bit_cast(UnsignedVec, series) +
                                     (__builtin_bit_cast(UnsignedVec, shifted) << 23));
}

// Requires normal, positive `x`; zero gives about -88. Any other bit pattern gives a finite result.
inline Vec log(Vec x) {
  constexpr std::int32_t kSqrtHalfBits = 0x3F3504F3;  // the bits of sqrt(1/2)
  const auto offset =
      __builtin_bit_cast(IntVec, __builtin_bit_cast(UnsignedVec, x) - kSqrtHalfBits);
  const Vec mantissa = __builtin_bit_cast(Vec, (offset & 0x7FFFFF) + kSqrtHalfBits);
  const Vec s = (mantissa - 1.0F) / (mantissa + 1.0F);
  const Vec z = s * s;
  const Vec series = 2.0F + z * (2.0F / 3 + z * (2.0F / 5 + z * (2.0F / 7 + z * (2.0F / 9))));
  return __builtin_convertvector(offset >> 23, Vec) * kLn2 + s * series;
}

// Returns (x - 1) - ln x, without cancellation near x = 1.
inline Vec compute_log_gap(Vec x) {
  const Vec u = x - 1.0F;
  const Vec series = u * u * (0.5F - u * (1.0F / 3 - u * (0.25F - u * (0.2F - u * (1.0F / 6)))));
  return abs(u) < 0.0625F ? series : u - log(x);
}

}  // namespace bplda::BPLDA_ISA
