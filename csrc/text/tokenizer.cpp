#include "text/tokenizer.h"

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace bplda {
namespace {

// Reads 64 bytes. Bit i of the result is set if bytes[i] is a separator.
std::uint64_t find_separators(const char* bytes) {
  std::uint64_t bits = 0;
#if defined(__SSE2__)
  for (unsigned i = 0; i < 64; i += 16) {
    const __m128i chunk = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + i));
    const __m128i one = _mm_set1_epi8(kSpaceByte);
    const auto mask = _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_or_si128(chunk, one), one));
    bits |= static_cast<std::uint64_t>(mask) << i;
  }
#else
  for (unsigned i = 0; i < 64; ++i) {
    bits |= static_cast<std::uint64_t>(static_cast<unsigned char>(bytes[i]) <= kSpaceByte) << i;
  }
#endif
  return bits;
}

}  // namespace

template <bool Traced>
Index BasicTokenizer<Traced>::tokenize(const Text& text, const CharacterTables* tables) {
  normalizer_.normalize(text, tables);
  Index n_boundaries = 0;
  std::uint64_t carry = 1;
  for (Index offset = 0; offset <= normalizer_.size(); offset += 64) {
    Index* boundaries = boundaries_.extend(n_boundaries, n_boundaries + 64);
    const std::uint64_t separators = find_separators(normalizer_.data() + offset);
    for (std::uint64_t bits = separators ^ (separators << 1U | carry); bits != 0;
         bits &= bits - 1) {
      boundaries[n_boundaries++] = offset + __builtin_ctzll(bits);
    }
    carry = separators >> 63U;
  }
  return n_boundaries / 2;
}

template class BasicTokenizer<false>;
template class BasicTokenizer<true>;

Tokenizer& get_thread_tokenizer() {
  thread_local Tokenizer tokenizer;
  return tokenizer;
}

}  // namespace bplda
