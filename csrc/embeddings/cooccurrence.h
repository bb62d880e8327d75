// Counts co-occurrences one row at a time, in a dense array. A hash table of all pairs would be
// many times larger than the cache, and its memory could not be bounded.
#pragma once

#include <vector>

#include "core/buffer.h"
#include "embeddings/steps.h"
#include "embeddings/token_ids.h"

namespace bplda {

struct Cooccurrences {
  const Cooccurrence* entries;
  Index size;
};

// An inverted index of one shard, [first, end), of a corpus. Windows extend past the shard, so the
// shards' counts sum to those of the corpus. Immutable, so threads may share it.
class CooccurrenceCounter {
 public:
  // Requires end - first < 2^32, and ids that pass `check_token_ids`. Uses 4 bytes per token.
  CooccurrenceCounter(TokenIds tokens, Index first, Index end, Index n_words, Index window);

  // Returns the rows of the words `group`, `group + n_groups` and so on, in that order. Words at
  // distance d count 1/d. Adds `previous_counts`, which are other shards' results for the same
  // group. Costs O(window) per occurrence.
  [[nodiscard]] std::vector<Cooccurrence> count_group(
      Index group, Index n_groups, std::vector<Cooccurrences> previous_counts) const;

 private:
  TokenIds tokens_;
  Index first_;
  Index n_words_;
  Index window_;
  std::vector<std::uint32_t> offsets_;  // of each word's positions
  Buffer<std::uint32_t> positions_;
};

// Writes `entries` to `out`, grouped by context partition (`id % n_partitions`), shuffled within
// each partition, and with each id replaced by `rows[id]`. Returns the `n_partitions + 1` offsets
// of the partitions.
std::vector<Index> partition_entries(const std::vector<Cooccurrence>& entries, const WordId* rows,
                                     Index n_partitions, std::uint64_t seed, Cooccurrence* out);

}  // namespace bplda
