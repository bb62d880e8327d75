// Near-duplicate detection: MinHash proposes pairs, and weighted Jaccard similarity verifies them.
#pragma once

#include <cstdint>

#include "core/corpus.h"

namespace bplda {

// Two documents are near-duplicates if they meet both thresholds.
struct DuplicateRule {
  const float* word_weights;  // non-negative; words of weight zero are ignored
  double min_shared_weight;   // the sum of the weights of the words that both have
  double min_similarity;      // sum(weight * min(count)) / sum(weight * max(count))
};

// Writes to `out[row]` the first row of its connected component of near-duplicates. A pair with
// similarity 0.7 is found with a probability of about 0.98. Costs O(nonzero entries), and the
// result does not depend on the thread count.
void group_near_duplicates(const Corpus& corpus, const DuplicateRule& rule, std::int64_t* out,
                           const Workers& workers);

// Writes to `out[row]` whether that row of `corpus` is a near-duplicate of a row of `references`.
// Both must have the same number of words.
void match_near_duplicates(const Corpus& corpus, const Corpus& references,
                           const DuplicateRule& rule, bool* out, const Workers& workers);

}  // namespace bplda
