#include "core/word_statistics.h"

#include <array>
#include <cmath>
#include <cstring>

#include "core/random.h"

namespace bplda {

void compute_word_statistics(const Corpus& corpus, bool log_counts, double* document_counts,
                             double* totals, const Workers& workers) {
  struct WordTotals {
    double n_documents;
    double total;
  };
  constexpr int kTableSize = 64;
  std::array<double, kTableSize> logarithms{};
  for (int count = 0; count < kTableSize; ++count) logarithms[count] = std::log2(1.0 + count);
  const auto transform_count = [&](float count) -> double {
    if (!log_counts) return count;
    const int integer_count = static_cast<int>(std::min<float>(count, kTableSize - 1));
    return static_cast<float>(integer_count) == count ? logarithms[integer_count]
                                                      : std::log2(1.0 + count);
  };

  // The shards depend only on the corpus, so rounding does not depend on the thread count.
  const Index n_shards = corpus.size() < 2000 ? 1 : 4;
  const Buffer<WordTotals> shard_totals(n_shards * corpus.n_words());
  parallel_for(n_shards, 1, workers, [&](Index, Index shard, Index) {
    WordTotals* local_totals = shard_totals.data() + shard * corpus.n_words();
    const ThreadTeam slice{shard, n_shards};
    for (Index row = slice.get_slice_start(corpus.size()); row < slice.get_slice_end(corpus.size());
         ++row) {
      const Document document = corpus[row];
      for (Index i = 0; i < document.length; ++i) {
        local_totals[document.words[i]].n_documents += 1;
        local_totals[document.words[i]].total += transform_count(document.counts[i]);
      }
    }
  });
  for (Index shard = 0; shard < n_shards; ++shard) {
    for (Index word = 0; word < corpus.n_words(); ++word) {
      document_counts[word] += shard_totals[shard * corpus.n_words() + word].n_documents;
      totals[word] += shard_totals[shard * corpus.n_words() + word].total;
    }
  }
}

void compute_fingerprints(const Corpus& corpus, std::uint64_t* out, const Workers& workers) {
  constexpr Index kGrainSize = 1024;
  parallel_for(corpus.size(), kGrainSize, workers, [&](Index, Index first, Index end) {
    for (Index row = first; row < end; ++row) {
      const Document document = corpus[row];
      std::uint64_t sum = 0;
      for (Index i = 0; i < document.length; ++i) {
        std::uint32_t count = 0;
        std::memcpy(&count, document.counts + i, sizeof count);
        sum += generate_random(count, document.words[i]);
      }
      out[row] = sum;
    }
  });
}

}  // namespace bplda
