// Assigns each bigram's contribution to one of its words.
#pragma once

#include "text/vocabulary.h"

namespace bplda {

// Deleting either word of a bigram removes the bigram, but its contribution must be counted once.
// It goes to the word whose total, with all its bigrams, is greater in the direction of that
// contribution.
//
// For each of the document's terms, writes the index of the term that receives its contribution:
// its own index, unless it is a bigram and the document contains both words. `vocabulary` may be
// null. Costs O(length * log(length)).
void attribute_bigrams(const Vocabulary* vocabulary, const Document& document,
                       const double* contributions, std::int32_t* owner_indices);

}  // namespace bplda
