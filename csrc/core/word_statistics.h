#pragma once

#include "core/corpus.h"

namespace bplda {

// Adds each word's document frequency to `document_counts` and the sum of its counts to `totals`.
// With `log_counts`, a count c contributes log2(1 + c). Both arrays have n_words elements and must
// be zero on entry. Costs O(nonzero entries + n_words).
void compute_word_statistics(const Corpus& corpus, bool log_counts, double* document_counts,
                             double* totals, const Workers& workers);

// Writes a 64-bit hash of each document's words and counts. Costs O(nonzero entries).
void compute_fingerprints(const Corpus& corpus, std::uint64_t* out, const Workers& workers);

}  // namespace bplda
