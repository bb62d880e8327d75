// Iterates over pairs of rows in batches, with the next batch available for prefetching.
#pragma once

#include "embeddings/steps.h"
#include "simd/prefetch.h"
#include "simd/vector.h"

namespace bplda::BPLDA_ISA {

struct PairBatch {
  float* words[kPairBatchSize];
  float* contexts[kPairBatchSize];
  Index first;  // the index of its first pair
  Index size;

  [[gnu::always_inline]] void prefetch_pair(Index pair, Index column) const {
    prefetch_write(words[pair] + column);
    prefetch_write(contexts[pair] + column);
  }
};

// Calls `step(batch, next)`.
template <class Pair, class Step>
void for_each_batch(const VectorTables& tables, const Pair* pairs, Index n_pairs,
                    float* padding_row, const Step& step) {
  const auto locate_rows = [&](Index first, PairBatch& batch) {
    batch.first = first;
    batch.size = max<Index>(min(kPairBatchSize, n_pairs - first), 0);
    for (Index i = 0; i < batch.size; ++i) {
      batch.words[i] = tables.words + pairs[first + i].word * tables.stride;
      batch.contexts[i] = tables.contexts + pairs[first + i].context * tables.stride;
    }
    for (Index i = batch.size; i < kPairBatchSize; ++i)
      batch.words[i] = batch.contexts[i] = padding_row;
  };
  PairBatch batches[2];
  locate_rows(0, batches[0]);
  for (Index first = 0, current = 0; first < n_pairs; first += kPairBatchSize, current ^= 1) {
    locate_rows(first + kPairBatchSize, batches[current ^ 1]);
    step(batches[current], batches[current ^ 1]);
  }
}

}  // namespace bplda::BPLDA_ISA
