// Generates skip-gram's training pairs, with subsampling of frequent words and a random window
// radius.
#pragma once

#include <vector>

#include "core/buffer.h"
#include "embeddings/steps.h"
#include "embeddings/token_ids.h"

namespace bplda {

// The sampler's parameters for one word.
struct SampledWord {
  std::uint32_t keep_threshold;  // keep probability * UINT32_MAX
  WordId row;                    // in the tables
  std::uint16_t word_partition;
  std::uint16_t context_partition;
};

// Not thread-safe.
class PairSampler {
 public:
  // Appends the pairs whose center word is in [first, end) to `blocks[word_partition * n_partitions
  // + context_partition]`. Random numbers depend only on `seed` and the token position, so the
  // pairs do not depend on how the corpus is split into ranges. Costs O((end - first) * window).
  void sample_pairs(TokenIds tokens, Index first, Index end, const SampledWord* words, Index window,
                    std::uint64_t seed, Index n_partitions, std::vector<WordPair>* blocks);

 private:
  struct KeptToken {
    WordId row;  // kDocumentEnd at the end of a document
    std::uint16_t word_partition;
    std::uint16_t context_partition;
    std::uint32_t radius;
  };

  Buffer<KeptToken> kept_;
};

}  // namespace bplda
