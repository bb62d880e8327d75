#pragma once

#include <vector>

#include "core/parallel.h"
#include "text/vocabulary.h"

namespace bplda {

constexpr WordId kDocumentEnd = -1;

// A corpus as word ids, with kDocumentEnd after each document. No window crosses kDocumentEnd.
struct TokenIds {
  const WordId* ids;
  Index size;
};

// Returns `texts` in that format, in consecutive chunks. Omits unknown words, and documents with
// fewer than two known words, which yield no pair.
std::vector<std::vector<WordId>> encode_texts(const Vocabulary& vocabulary, const Text* texts,
                                              Index n_texts, const Workers& workers);

// Throws std::invalid_argument unless every id within [first, end) is kDocumentEnd or below
// `n_words`. The range may reach past the corpus.
void check_token_ids(TokenIds tokens, Index first, Index end, Index n_words,
                     const Workers& workers);

}  // namespace bplda
