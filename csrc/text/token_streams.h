#pragma once

#include <vector>

#include "core/parallel.h"
#include "text/vocabulary.h"

namespace bplda {

// Texts stored as word ids, so that they are tokenized only once while a vocabulary is built. Uses
// 4 bytes per token.
//
// Each thread assigns local ids in its own partition of the texts, and the partitions' words are
// then merged. Global ids are in order of first occurrence, for any thread count.
class TokenStreams {
 public:
  TokenStreams(const Text* texts, Index size, const CharacterTables* tables,
               const Workers& workers);

  struct Bigram {
    WordId first;
    WordId second;
    std::int64_t n_documents;
  };

  [[nodiscard]] Index size() const { return static_cast<Index>(row_ends_.size()); }
  [[nodiscard]] Index n_tokens() const;
  [[nodiscard]] const WordSet& words() const { return words_; }
  [[nodiscard]] const std::vector<std::int64_t>& document_counts() const {
    return document_counts_;
  }
  [[nodiscard]] std::vector<std::int64_t> count_occurrences() const;

  // Replaces each word's `id` with `columns[id]`; a negative value makes the word unknown.
  void remap_word_ids(const std::vector<WordId>& columns);

  // Returns the bigrams of adjacent known words that occur in at least `min_document_count`
  // documents, in unspecified order. Costs O(tokens) time and memory.
  [[nodiscard]] std::vector<Bigram> find_frequent_bigrams(Index n_columns,
                                                          std::int64_t min_document_count,
                                                          const Workers& workers) const;

  // Returns the tokens of `row`, valid until this thread's next call. Ids of at least `n_columns`
  // become unknown.
  [[nodiscard]] std::pair<const Token*, Index> read_tokens(Index row, Index n_columns) const;

 private:
  struct alignas(64) Partition {
    Index first_row = 0;
    Index end_row = 0;
    Buffer<std::uint32_t> codes;  // per token: 2 * local id + is_adjacent
    Index n_codes = 0;
    std::vector<WordId> global_ids;  // indexed by local id

    // Returns the local id of the token kPrefetchDistance after `offset`, or of the last token.
    [[nodiscard]] Index get_prefetch_id(Index offset) const {
      constexpr Index kPrefetchDistance = 48;
      return codes[std::min(offset + kPrefetchDistance, n_codes - 1)] / 2;
    }
  };

  // Counts the distinct rows that contain a word. Rows must be added in order.
  struct DocumentCounter {
    std::uint32_t n_documents = 0;
    std::uint32_t last_row = UINT32_MAX;
    void add_row(std::uint32_t row) {
      n_documents += static_cast<std::uint32_t>(last_row != row);
      last_row = row;
    }
  };

  void partition_texts(const Text* texts, Index n_partitions);
  [[nodiscard]] std::vector<DocumentCounter> count_documents(const Partition& partition,
                                                             Index n_words) const;
  template <class Visitor>
  void for_each_bigram(const Partition& partition, const Visitor& visitor) const;

  std::vector<Partition> partitions_;
  std::vector<Index> row_ends_;  // offset of each row's end in its partition's `codes`
  WordSet words_;
  std::vector<std::int64_t> document_counts_;
};

}  // namespace bplda
