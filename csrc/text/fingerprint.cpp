#include "text/fingerprint.h"

#include <cstring>

#include "core/random.h"
#include "text/key_table.h"

namespace bplda {

std::uint64_t compute_text_fingerprint(const Text& text) {
  const Index unit_bytes =
      text.encoding == Encoding::kUnits32 ? 4 : (text.encoding == Encoding::kUnits16 ? 2 : 1);
  const Index n_bytes = text.length * unit_bytes;
  const auto* bytes = static_cast<const char*>(text.data);
  std::uint64_t hash = generate_random(unit_bytes, n_bytes);
  const auto hash_chunk = [&](Index offset, Index size) {
    std::uint64_t chunk = 0;
    std::memcpy(&chunk, bytes + offset, size);
    hash = mix_bits(hash ^ chunk, 0x9E3779B97F4A7C15U);
  };
  for (Index offset = 0; offset + 8 <= n_bytes; offset += 8) hash_chunk(offset, 8);
  hash_chunk(n_bytes - n_bytes % 8, n_bytes % 8);
  return generate_random(hash, 0);
}

}  // namespace bplda
