// The positions of a text's words and bigrams.
#pragma once

#include <string>
#include <vector>

#include "text/vocabulary.h"

namespace bplda {

// One token. Tokens of unspaced scripts overlap.
struct TokenSpan {
  Span span;
  WordId word;    // KeyTable::kMissing if it is unknown
  WordId bigram;  // the bigram that it ends, or KeyTable::kMissing
};

struct TokenSpans {
  std::vector<TokenSpan> tokens;
  std::vector<std::string> unknown_tokens;  // the normalized text of each unknown token, in order
};

// Finds exactly the terms that `vocabulary.count_terms(text)` counts. Costs O(text.length).
TokenSpans find_token_spans(const Vocabulary& vocabulary, const Text& text);

}  // namespace bplda
