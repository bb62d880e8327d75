#include "text/word_frequency_counter.h"

#include <algorithm>
#include <functional>

#include "text/token_streams.h"

namespace bplda {

void WordFrequencyCounter::add_texts(const Text* texts, Index size, const Workers& workers) {
  const TokenStreams streams(texts, size, tables_.get(), workers);
  merge_counts(streams.words().words, streams.document_counts().data(),
               streams.count_occurrences().data(), size);
}

void WordFrequencyCounter::merge_counts(const WordList& words, const std::int64_t* document_counts,
                                        const std::int64_t* occurrence_counts, Index n_texts) {
  constexpr Index kPrefetchDistance = 16;
  for (Index i = 0; i < words.size(); ++i) {
    if (i + kPrefetchDistance < words.size())
      words_.table.prefetch(make_word_key(words[i + kPrefetchDistance]));
    const WordId id = words_.find_or_add(words[i]);
    document_counts_.resize(words_.words.size());
    occurrence_counts_.resize(words_.words.size());
    document_counts_[id] += document_counts[i];
    occurrence_counts_[id] += occurrence_counts[i];
  }
  n_texts_ += n_texts;
  if (words_.words.size() > capacity_) evict_rare_words();
}

void WordFrequencyCounter::evict_rare_words() {
  const Index n_kept = capacity_ / 2;
  std::vector<std::int64_t> sorted_counts = document_counts_;
  std::nth_element(sorted_counts.begin(), sorted_counts.begin() + n_kept, sorted_counts.end(),
                   std::greater<>());
  const std::int64_t threshold = sorted_counts[n_kept];
  Index n_ties = std::count(sorted_counts.begin(), sorted_counts.begin() + n_kept, threshold);
  WordSet kept_words;
  for (Index id = 0; id < words_.words.size(); ++id) {
    if (document_counts_[id] < threshold || (document_counts_[id] == threshold && n_ties-- <= 0))
      continue;
    const WordId new_id = kept_words.find_or_add(words_.words[id]);
    document_counts_[new_id] = document_counts_[id];
    occurrence_counts_[new_id] = occurrence_counts_[id];
  }
  words_ = std::move(kept_words);
  document_counts_.resize(n_kept);
  occurrence_counts_.resize(n_kept);
}

}  // namespace bplda
