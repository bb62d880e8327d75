#include "capi/crc32.h"

#include <cstring>

namespace bplda::capi {
namespace {

constexpr std::uint32_t kPolynomial = 0xEDB88320U;  // reflected: bit 0 is the coefficient of x^31
constexpr std::size_t kSliceCount = 16;             // bytes consumed by one iteration

// `remainders[n][byte]` is the CRC remainder of `byte` followed by `n` zero bytes.
struct SlicingTables {
  std::uint32_t remainders[kSliceCount][256]{};

  constexpr SlicingTables() {
    for (std::uint32_t byte = 0; byte < 256; ++byte) {
      std::uint32_t value = byte;
      for (auto& table : remainders) {
        for (int bit = 0; bit < 8; ++bit) value = value >> 1U ^ (value & 1U ? kPolynomial : 0);
        table[byte] = value;
      }
    }
  }
};
constexpr SlicingTables kTables;

}  // namespace

std::uint32_t update_crc32(std::uint32_t crc, const void* data, std::size_t size) {
  const auto* bytes = static_cast<const std::uint8_t*>(data);
  const auto& remainders = kTables.remainders;
  std::uint32_t state = ~crc;
  for (; size >= kSliceCount; size -= kSliceCount, bytes += kSliceCount) {
    std::uint32_t prefix = 0;
    std::memcpy(&prefix, bytes, sizeof prefix);
    prefix ^= state;
    state = 0;
#pragma GCC unroll 16
    for (std::size_t n = 0; n < kSliceCount; ++n) {
      const std::size_t i = kSliceCount - 1 - n;  // the bytes that depend on `state` go last
      state ^= remainders[n][i < sizeof prefix ? prefix >> (8 * i) & 255U : bytes[i]];
    }
  }
  for (; size > 0; --size) state = state >> 8U ^ remainders[0][(state ^ *bytes++) & 255U];
  return ~state;
}

}  // namespace bplda::capi
