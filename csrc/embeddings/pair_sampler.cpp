#include "embeddings/pair_sampler.h"

#include "core/random.h"
#include "embeddings/alias_sampler.h"
#include "simd/prefetch.h"

namespace bplda {

void PairSampler::sample_pairs(TokenIds tokens, Index first, Index end, const SampledWord* words,
                               Index window, std::uint64_t seed, Index n_partitions,
                               std::vector<WordPair>* blocks) {
  constexpr KeptToken kEndToken{kDocumentEnd, 0, 0, 0};
  // Always writes the token to `destination`. Returns 1 if subsampling keeps it, and 0 otherwise.
  const auto read_token = [&](Index position, KeptToken* destination) -> Index {
    const WordId id = position >= 0 && position < tokens.size ? tokens.ids[position] : kDocumentEnd;
    if (id == kDocumentEnd) {
      *destination = kEndToken;
      return 1;
    }
    const SampledWord& word = words[id];
    const std::uint64_t random = generate_random(seed, position);
    *destination = {word.row, word.word_partition, word.context_partition,
                    1 + reduce_to_range(random, window)};
    return static_cast<std::uint32_t>(random) <= word.keep_threshold ? 1 : 0;
  };
  const auto add_margin = [&](Index position, KeptToken* destination, Index direction) {
    for (Index n = 0; n < window; position += direction) {
      if (read_token(position, destination + n * direction) == 0) continue;
      if (destination[n++ * direction].row == kDocumentEnd) break;
    }
  };

  KeptToken* const kept = kept_.reserve(end - first + 2 * window) + window;
  Index n_kept = 0;
  for (Index position = first; position < end; ++position)
    n_kept += read_token(position, kept + n_kept);
  if (n_kept == 0) return;
  add_margin(first - 1, kept - 1, -1);
  add_margin(end, kept + n_kept, 1);

  for (const KeptToken* center = kept; center < kept + n_kept; ++center) {
    const KeptToken word = *center;
    std::vector<WordPair>* const row_blocks = blocks + word.word_partition * n_partitions;
    const auto add_pair = [&](const KeptToken& context) {
      std::vector<WordPair>& block = row_blocks[context.context_partition];
      block.push_back({word.row, context.row});
      // There are more output streams than the hardware prefetcher can track.
      constexpr std::size_t kPrefetchDistance = 16;
      prefetch_write(block.data() + std::min(block.size() + kPrefetchDistance, block.capacity()));
    };
    const Index radius = word.radius;
    for (Index i = 1; i <= radius && center[-i].row != kDocumentEnd; ++i) add_pair(center[-i]);
    for (Index i = 1; i <= radius && center[i].row != kDocumentEnd; ++i) add_pair(center[i]);
  }
}

}  // namespace bplda
