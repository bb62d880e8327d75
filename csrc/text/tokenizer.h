#pragma once

#include <string_view>

#include "text/normalizer.h"

namespace bplda {

// Splits one text at a time into tokens, reusing its buffers. Not thread-safe.
template <bool Traced>
class BasicTokenizer {
 public:
  // Returns the number of tokens. Arguments, errors and cost are those of Normalizer::normalize.
  Index tokenize(const Text& text, const CharacterTables* tables);

  // Valid until the next `tokenize`. 16 bytes are readable from the start of any token.
  std::string_view operator[](Index i) const {
    return {normalizer_.data() + boundaries_[2 * i],
            static_cast<std::size_t>(boundaries_[2 * i + 1] - boundaries_[2 * i])};
  }

  // Whether only spaces separate token `i` from the previous token.
  [[nodiscard]] bool is_adjacent_to_previous(Index i) const {
    if (i == 0) return false;
    const char* bytes = normalizer_.data();
    for (Index offset = boundaries_[2 * i - 1]; bytes[offset] == kSpaceByte;) {
      if (++offset == boundaries_[2 * i]) return true;
    }
    return false;
  }

  // Returns the span of token `i` in the text. Requires `Traced`.
  [[nodiscard]] Span get_source_span(Index i) const {
    return normalizer_.get_source_span(boundaries_[2 * i], boundaries_[2 * i + 1]);
  }

 private:
  BasicNormalizer<Traced> normalizer_;
  Buffer<Index> boundaries_;  // each token's start and end offset
};

using Tokenizer = BasicTokenizer<false>;
using TracingTokenizer = BasicTokenizer<true>;

// Returns the calling thread's tokenizer, whose buffers are reused between calls.
Tokenizer& get_thread_tokenizer();

}  // namespace bplda
