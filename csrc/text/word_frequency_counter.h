#pragma once

#include <memory>
#include <vector>

#include "core/parallel.h"
#include "text/character_tables.h"
#include "text/text.h"
#include "text/word_list.h"

namespace bplda {

// Counts words over any number of batches of texts, in bounded memory. Ids are in order of first
// occurrence, for any thread count.
//
// Counts are exact until there are more than `capacity` distinct words. All but the `capacity / 2`
// most frequent are then evicted, and restart from zero if they occur again.
class WordFrequencyCounter {
 public:
  // If `tables` is null, the texts must be pre-tokenized.
  WordFrequencyCounter(std::shared_ptr<const CharacterTables> tables, Index capacity)
      : tables_(std::move(tables)), capacity_(capacity) {}

  void add_texts(const Text* texts, Index size, const Workers& workers);

  // Adds the counts of `n_texts` other texts. Both arrays have one entry per word of `words`.
  void merge_counts(const WordList& words, const std::int64_t* document_counts,
                    const std::int64_t* occurrence_counts, Index n_texts);

  [[nodiscard]] const WordSet& words() const { return words_; }
  [[nodiscard]] const std::vector<std::int64_t>& document_counts() const {
    return document_counts_;
  }
  [[nodiscard]] const std::vector<std::int64_t>& occurrence_counts() const {
    return occurrence_counts_;
  }
  [[nodiscard]] Index n_texts() const { return n_texts_; }

 private:
  void evict_rare_words();

  std::shared_ptr<const CharacterTables> tables_;
  Index capacity_;
  Index n_texts_ = 0;
  WordSet words_;
  std::vector<std::int64_t> document_counts_;
  std::vector<std::int64_t> occurrence_counts_;
};

}  // namespace bplda
