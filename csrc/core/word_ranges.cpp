#include "core/word_ranges.h"

#include <algorithm>
#include <numeric>

namespace bplda {

WordRanges::WordRanges(const Corpus& corpus, Index batch_size, Index stride)
    : range_of_word_(corpus.n_words()), stride_(stride), partial_sums_(kRangeCount * stride) {
  // A word costs 1 per document of the batch that contains it, plus kUpdateCost if any does.
  constexpr Index kMaxSampledDocuments = 2048;
  constexpr float kUpdateCost = 5;
  std::vector<float> costs(corpus.n_words());
  const Index n_sampled = std::min(kMaxSampledDocuments, corpus.size());
  for (Index i = 0; i < n_sampled; ++i) {
    const Document document = corpus[i * corpus.size() / n_sampled];
    const float documents_per_sample =
        static_cast<float>(batch_size) / static_cast<float>(n_sampled);
    for (Index j = 0; j < document.length; ++j) costs[document.words[j]] += documents_per_sample;
  }
  for (float& cost : costs) cost += kUpdateCost * cost / (0.6F + cost);

  const double total = std::accumulate(costs.begin(), costs.end(), 1e-9);
  double cumulative_cost = 0;
  for (Index word = 0; word < corpus.n_words(); ++word) {
    const Index range =
        std::min(kRangeCount - 1, static_cast<Index>(cumulative_cost / total * kRangeCount));
    range_of_word_[word] = static_cast<std::uint8_t>(range);
    ++starts_[range + 1];
    cumulative_cost += costs[word];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
}

void WordRanges::flush_partial_sums(double* totals) const {
  for (Index range = 0; range < kRangeCount; ++range) {
    float* values = get_partial_sums(range);
    for (Index k = 0; k < stride_; ++k) totals[k] += values[k];
    std::fill_n(values, stride_, 0.0F);
  }
}

}  // namespace bplda
