#pragma once

#include "core/corpus.h"
#include "text/vocabulary.h"
#include "text/word_frequency_counter.h"

namespace bplda {

struct VocabularyOptions {
  std::int64_t min_document_count = 1;
  std::int64_t max_document_count = INT64_MAX;
  Index max_terms = INT32_MAX;
  bool bigrams = false;
  // Drops the most frequent words, which in any language are mostly function words.
  bool drop_frequent = false;
  std::vector<Text> stop_words;       // tokenized like the documents
  std::vector<Text> protected_words;  // exempt from `drop_frequent`
};

struct CountedTexts {
  std::shared_ptr<Vocabulary> vocabulary;
  std::unique_ptr<Corpus> corpus;
};

// Selects the terms and counts them in each text. Words precede bigrams. Each group is in order of
// decreasing document frequency, with ties between words in byte order. Costs O(tokens) plus a sort
// of the distinct words.
//
// If `corpus_frequencies` is not null, `texts` must be a random sample of that corpus. The words
// are then selected from `corpus_frequencies`, and only the bigrams from `texts`.
CountedTexts build_vocabulary(const Text* texts, Index size,
                              const std::shared_ptr<const CharacterTables>& tables,
                              const VocabularyOptions& options, const Workers& workers,
                              const WordFrequencyCounter* corpus_frequencies = nullptr);

// Appends the new words of `texts` to `parent`, up to `max_terms` in total, and counts each text.
// New bigrams, whose number is unbounded, are appended only up to `max_terms / 2`. Ignores
// `drop_frequent`.
CountedTexts extend_vocabulary(const std::shared_ptr<Vocabulary>& parent, const Text* texts,
                               Index size, const VocabularyOptions& options,
                               const Workers& workers);

}  // namespace bplda
