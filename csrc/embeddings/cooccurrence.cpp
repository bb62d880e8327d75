#include "embeddings/cooccurrence.h"

#include <numeric>
#include <stdexcept>
#include <utility>

#include "core/random.h"
#include "embeddings/alias_sampler.h"
#include "simd/prefetch.h"

namespace bplda {
namespace {

// A sparse accumulator for one row of the co-occurrence matrix.
class RowAccumulator {
 public:
  explicit RowAccumulator(Index n_words) : sums_(n_words), nonzero_columns_(n_words + 1) {}

  void add_count(WordId context, double weight) {
    nonzero_columns_[n_nonzero_] = context;
    n_nonzero_ += sums_[context] > 0 ? 0 : 1;
    sums_[context] += weight;
  }

  void flush_entries(WordId word, std::vector<Cooccurrence>& out) {
    const std::size_t start = out.size();
    out.resize(start + n_nonzero_);
    for (Index i = 0; i < n_nonzero_; ++i) {
      out[start + i] = {word, nonzero_columns_[i],
                        static_cast<float>(std::exchange(sums_[nonzero_columns_[i]], 0))};
    }
    n_nonzero_ = 0;
  }

 private:
  Buffer<double> sums_;
  Buffer<WordId> nonzero_columns_;
  Index n_nonzero_ = 0;
};

}  // namespace

CooccurrenceCounter::CooccurrenceCounter(TokenIds tokens, Index first, Index end, Index n_words,
                                         Index window)
    : tokens_(tokens),
      first_(first),
      n_words_(n_words),
      window_(window),
      offsets_(n_words + 2),
      positions_(end - first) {
  // Counting sort. kDocumentEnd is sorted too, before word 0, which avoids a branch.
  std::uint32_t* const cursors = offsets_.data() + 1;
  for (Index position = first; position < end; ++position) ++cursors[tokens.ids[position]];
  std::exclusive_scan(offsets_.begin(), offsets_.end(), offsets_.begin(), std::uint32_t{0});
  for (Index position = first; position < end; ++position)
    positions_[cursors[tokens.ids[position]]++] = position - first;
}

std::vector<Cooccurrence> CooccurrenceCounter::count_group(
    Index group, Index n_groups, std::vector<Cooccurrences> previous_counts) const {
  std::vector<double> weights(window_ + 1);
  for (Index distance = 1; distance <= window_; ++distance) weights[distance] = 1.0 / distance;
  RowAccumulator row(n_words_);
  const auto add_side = [&](const WordId* center, Index direction, Index n_available) {
    const Index radius = std::min(window_, n_available);
    for (Index d = 1; d <= radius && center[d * direction] != kDocumentEnd; ++d) {
      row.add_count(center[d * direction], weights[d]);
    }
  };
  std::vector<Cooccurrence> entries;
  for (Index word = group; word < n_words_; word += n_groups) {
    for (Index i = offsets_[word], end = offsets_[word + 1]; i < end; ++i) {
      constexpr Index kPrefetchDistance = 8;
      const Index prefetch_position = first_ + positions_[std::min(i + kPrefetchDistance, end - 1)];
      prefetch_read(tokens_.ids + std::max<Index>(prefetch_position - window_, 0));
      prefetch_read(tokens_.ids + prefetch_position);
      prefetch_read(tokens_.ids + std::min(prefetch_position + window_, tokens_.size));
      const Index position = first_ + positions_[i];
      add_side(tokens_.ids + position, -1, position);
      add_side(tokens_.ids + position, 1, tokens_.size - 1 - position);
    }
    for (Cooccurrences& run : previous_counts) {
      for (; run.size > 0 && run.entries->word == word; ++run.entries, --run.size) {
        const Cooccurrence& entry = *run.entries;
        if (entry.context < 0 || entry.context >= n_words_ || !(entry.count > 0)) {
          throw std::invalid_argument("previous_counts has an invalid entry for word " +
                                      std::to_string(word));
        }
        row.add_count(entry.context, entry.count);
      }
    }
    row.flush_entries(static_cast<WordId>(word), entries);
  }
  return entries;
}

std::vector<Index> partition_entries(const std::vector<Cooccurrence>& entries, const WordId* rows,
                                     Index n_partitions, std::uint64_t seed, Cooccurrence* out) {
  const auto get_partition =
      [n = static_cast<std::uint32_t>(n_partitions)](const Cooccurrence& entry) {
        return static_cast<std::uint32_t>(entry.context) % n;
      };
  std::vector<Index> offsets(n_partitions + 1);
  for (const Cooccurrence& entry : entries) ++offsets[get_partition(entry) + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<Index> cursors = offsets;
  for (const Cooccurrence& entry : entries) {
    out[cursors[get_partition(entry)]++] = {rows[entry.word], rows[entry.context], entry.count};
  }
  for (Index partition = 0; partition < n_partitions; ++partition) {
    for (Index first = offsets[partition], i = first + 1; i < offsets[partition + 1]; ++i) {
      std::swap(out[i], out[first + reduce_to_range(generate_random(seed, i), i - first + 1)]);
    }
  }
  return offsets;
}

}  // namespace bplda
