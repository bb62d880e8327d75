#pragma once

#include <cstdint>
#include <cstring>
#include <utility>

#include "core/buffer.h"
#include "simd/prefetch.h"

namespace bplda {

// Accumulates a document's words in any order and returns them sorted by id. A three-level bitmap
// records which words occur, so the cost is O(words added), plus O(n_words / 2^18).
class WordCounter {
 public:
  // Call before each document. `max_additions` bounds the number of calls to `add_word`.
  void reset(Index n_words, Index max_additions) {
    // An exception between `add_word` and `extract_document` leaves stale words, possibly of
    // another vocabulary.
    for (Index region = 0; region < n_regions_; ++region) {
      if (region_bits_[region] != 0) extract_document();
    }
    n_regions_ = 0;
    totals_.reserve(n_words);
    word_bits_.reserve(n_words / 64 + 1);
    group_bits_.reserve(n_words / 4096 + 1);
    region_bits_.reserve(n_words / kWordsPerRegion + 1);
    blocks_.reserve(std::min(max_additions, n_words / 64 + 1) + 1);
    words.reserve(std::min(max_additions, n_words));
    counts.reserve(std::min(max_additions, n_words));
    n_regions_ = n_words / kWordsPerRegion + 1;
  }

  void add_word(WordId word, double count) {
    const auto bit = static_cast<std::uint32_t>(word);
    totals_[word] += count;
    word_bits_[bit / 64] |= std::uint64_t{1} << (bit % 64);
    group_bits_[bit / 4096] |= std::uint64_t{1} << (bit / 64 % 64);
    region_bits_[bit / kWordsPerRegion] |= std::uint64_t{1} << (bit / 4096 % 64);
  }

  // The result is valid until the next `reset`.
  Document extract_document() {
    Index n_blocks = 0;
    for (Index region = 0; region < n_regions_; ++region) {
      consume_bits(region_bits_, region, [&](Index group) {
        consume_bits(group_bits_, group, [&](Index block) {
          blocks_[n_blocks++] = {std::exchange(word_bits_[block], 0),
                                 static_cast<WordId>(block * 64)};
        });
      });
    }
    // A single branchless loop, because the number of words per block is unpredictable.
    Index length = 0;
    std::uint64_t bits = blocks_[0].bits;
    for (Index index = 0; index < n_blocks;) {
      words[length++] = blocks_[index].first + __builtin_ctzll(bits);
      bits &= bits - 1;
      const auto is_exhausted = static_cast<std::uint64_t>(bits == 0);
      bits |= blocks_[index + 1].bits & -is_exhausted;
      index += static_cast<Index>(is_exhausted);
    }
    for (Index i = 0; i < length; ++i) {
      counts[i] = static_cast<float>(totals_[words[i]]);
      totals_[words[i]] = 0;
    }
    return {words.data(), counts.data(), length};
  }

  // Counts `ids`, which must be below `n_words`. Replaces the three calls above.
  Document count_words(Index n_words, const WordId* ids, Index n_ids) {
    if (n_ids <= kMaxShortLength) return count_short_document(ids, n_ids);
    reset(n_words, n_ids);
    for (Index i = 0; i < n_ids; ++i) prefetch_write(&totals_[ids[i]]);
    for (Index i = 0; i < n_ids; ++i) add_word(ids[i], 1);
    return extract_document();
  }

  // The storage of the result. A caller whose words are already sorted may fill it directly.
  Buffer<WordId> words;
  Buffer<float> counts;

 private:
  static constexpr std::uint32_t kWordsPerRegion = 1U << 18U;
  static constexpr Index kMaxShortLength = 64;

  // Rank sort, O(n_ids^2): a word's rank is the number of smaller ids. It accesses no array of
  // vocabulary size.
  Document count_short_document(const WordId* ids, Index n_ids) {
    using IdVector = WordId __attribute__((vector_size(16)));
    constexpr Index kGroupSize = 16;
    WordId padded_ids[kMaxShortLength] = {};
    std::copy_n(ids, n_ids, padded_ids);
    WordId ranks[kMaxShortLength];
    for (Index first = 0; first < n_ids; first += kGroupSize) {
      IdVector group[4];
      IdVector n_smaller[4] = {};
      std::memcpy(group, padded_ids + first, sizeof group);
      for (Index i = 0; i < n_ids; ++i) {
        for (int j = 0; j < 4; ++j) n_smaller[j] -= group[j] > ids[i];
      }
      std::memcpy(ranks + first, n_smaller, sizeof n_smaller);
    }
    WordId* const ids_by_rank = padded_ids;  // reuses its storage
    std::uint8_t multiplicities[kMaxShortLength] = {};
    for (Index i = 0; i < n_ids; ++i) {
      ids_by_rank[ranks[i]] = ids[i];
      ++multiplicities[ranks[i]];
    }
    WordId* sorted = words.reserve(kMaxShortLength);
    float* totals = counts.reserve(kMaxShortLength);
    Index length = 0;
    for (Index i = 0; i < n_ids; ++i) {
      sorted[length] = ids_by_rank[i];
      totals[length] = multiplicities[i];
      length += static_cast<Index>(multiplicities[i] > 0);
    }
    return {sorted, totals, length};
  }

  // Clears `level[index]`, and calls `visitor` with the index of each bit that was set.
  template <class Visitor>
  static void consume_bits(const Buffer<std::uint64_t>& level, Index index,
                           const Visitor& visitor) {
    for (std::uint64_t bits = std::exchange(level[index], 0); bits != 0; bits &= bits - 1) {
      visitor(index * 64 + __builtin_ctzll(bits));
    }
  }

  struct Block {
    std::uint64_t bits;
    WordId first;
  };

  Buffer<Block> blocks_;
  Buffer<double> totals_;
  Buffer<std::uint64_t> word_bits_;
  Buffer<std::uint64_t> group_bits_;
  Buffer<std::uint64_t> region_bits_;
  Index n_regions_ = 0;
};

// Returns the calling thread's counter, whose buffers are reused between calls. It is on the heap
// because the compiler recomputes a thread-local address at every use.
inline WordCounter& get_thread_word_counter() {
  thread_local const auto counter = std::make_unique<WordCounter>();
  return *counter;
}

}  // namespace bplda
