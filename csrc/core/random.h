#pragma once

#include <cstdint>

namespace bplda {

// A counter-based random number generator: the output function of SplitMix64. It has no state, so
// results do not depend on the calling thread.
constexpr std::uint64_t generate_random(std::uint64_t seed, std::uint64_t counter) {
  std::uint64_t z = seed + (counter + 1) * 0x9E3779B97F4A7C15U;
  z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9U;
  z = (z ^ (z >> 27U)) * 0x94D049BB133111EBU;
  return z ^ (z >> 31U);
}

}  // namespace bplda
