#include "text/token_streams.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "simd/prefetch.h"

namespace bplda {

TokenStreams::TokenStreams(const Text* texts, Index size, const CharacterTables* tables,
                           const Workers& workers)
    : row_ends_(size) {
  partition_texts(texts, workers.n_threads);
  struct alignas(64) PartitionWords {
    WordSet words;
    std::vector<DocumentCounter> counters;
  };
  std::vector<PartitionWords> results(partitions_.size());
  std::atomic<bool> is_cancelled{false};
  const auto tokenize_partition = [&](Index thread, Partition& partition, PartitionWords& local) {
    // Each text is tokenized one iteration early, so that its hash table slots can be prefetched.
    Tokenizer tokenizers[2];
    Index n_next = 0;
    const auto start_row = [&](Index row) {
      if (row == partition.end_row) return;
      Tokenizer& next = tokenizers[row % 2];
      n_next = next.tokenize(texts[row], tables);
      for (Index i = 0; i < n_next; ++i) local.words.table.prefetch(make_word_key(next[i]));
    };
    start_row(partition.first_row);
    for (Index row = partition.first_row; row < partition.end_row && !is_cancelled; ++row) {
      const Tokenizer& tokenizer = tokenizers[row % 2];
      const Index n = n_next;
      start_row(row + 1);
      std::uint32_t* codes =
          partition.codes.extend(partition.n_codes, partition.n_codes + n) + partition.n_codes;
      for (Index i = 0; i < n; ++i) {
        codes[i] = 2 * local.words.find_or_add(tokenizer[i]) +
                   (tokenizer.is_adjacent_to_previous(i) ? 1 : 0);
      }
      row_ends_[row] = partition.n_codes += n;
      if (thread == 0 && row % 64 == 0 && workers.poll) workers.poll();
    }
    local.counters = count_documents(partition, local.words.words.size());
  };
  parallel_for(static_cast<Index>(partitions_.size()), 1, workers,
               [&](Index thread, Index p, Index) {
                 try {
                   tokenize_partition(thread, partitions_[p], results[p]);
                 } catch (...) {
                   is_cancelled = true;
                   throw;
                 }
               });

  words_ = std::move(results[0].words);
  for (std::size_t p = 0; p < partitions_.size(); ++p) {
    std::vector<WordId>& global_ids = partitions_[p].global_ids;
    global_ids.resize(results[p].counters.size());
    const auto n = static_cast<WordId>(global_ids.size());
    constexpr WordId kPrefetchDistance = 16;
    for (WordId local_id = 0; local_id < n; ++local_id) {
      const WordList& local_words = results[p].words.words;
      if (p > 0 && local_id + kPrefetchDistance < n) {
        words_.table.prefetch(make_word_key(local_words[local_id + kPrefetchDistance]));
      }
      global_ids[local_id] = p == 0 ? local_id : words_.find_or_add(local_words[local_id]);
    }
    document_counts_.resize(words_.words.size());
    for (WordId local_id = 0; local_id < n; ++local_id) {
      document_counts_[global_ids[local_id]] += results[p].counters[local_id].n_documents;
    }
  }
}

std::vector<TokenStreams::DocumentCounter> TokenStreams::count_documents(const Partition& partition,
                                                                         Index n_words) const {
  std::vector<DocumentCounter> counters(n_words);
  Index offset = 0;
  for (Index row = partition.first_row; row < partition.end_row; ++row) {
    for (const Index end = row_ends_[row]; offset < end; ++offset) {
      prefetch_write(&counters[partition.get_prefetch_id(offset)]);
      counters[partition.codes[offset] / 2].add_row(row);
    }
  }
  return counters;
}

// Splits the texts into at most `n_partitions` consecutive ranges of about equal total length.
void TokenStreams::partition_texts(const Text* texts, Index n_partitions) {
  constexpr Index kMinPartitionUnits = 20'000;
  constexpr Index kUnitsPerToken = 4;  // an estimate, used only to reserve capacity
  Index total = 0;
  for (Index row = 0; row < size(); ++row) total += std::min(texts[row].length, kMaxTextLength) + 1;
  n_partitions = std::clamp<Index>(total / kMinPartitionUnits, 1, n_partitions);
  partitions_.resize(n_partitions);
  Index row = 0;
  Index n_assigned_units = 0;
  for (Index p = 0; p < n_partitions; ++p) {
    partitions_[p].first_row = row;
    while (row < size() && n_assigned_units < total * (p + 1) / n_partitions) {
      n_assigned_units += std::min(texts[row++].length, kMaxTextLength) + 1;
    }
    partitions_[p].end_row = row;
    partitions_[p].codes.reserve(total / n_partitions / kUnitsPerToken);
  }
}

Index TokenStreams::n_tokens() const {
  return std::accumulate(
      partitions_.begin(), partitions_.end(), Index{0},
      [](Index sum, const Partition& partition) { return sum + partition.n_codes; });
}

std::vector<std::int64_t> TokenStreams::count_occurrences() const {
  std::vector<std::int64_t> counts(words_.words.size());
  for (const Partition& partition : partitions_) {
    for (Index offset = 0; offset < partition.n_codes; ++offset)
      ++counts[partition.global_ids[partition.codes[offset] / 2]];
  }
  return counts;
}

void TokenStreams::remap_word_ids(const std::vector<WordId>& columns) {
  for (Partition& partition : partitions_) {
    for (WordId& id : partition.global_ids) id = columns[id];
  }
}

template <class Visitor>
void TokenStreams::for_each_bigram(const Partition& partition, const Visitor& visitor) const {
  Index offset = 0;
  WordId previous_id = -1;
  for (Index row = partition.first_row; row < partition.end_row; ++row) {
    for (const Index end = row_ends_[row]; offset < end; ++offset) {
      const WordId id = partition.global_ids[partition.codes[offset] / 2];
      visitor(previous_id, id, static_cast<std::uint32_t>(row),
              (partition.codes[offset] & 1U) != 0 && (previous_id | id) >= 0);
      previous_id = id;
    }
  }
}

// Counting-sorts the second words by the first, and counts each first word's successors in a dense
// array. A hash table of all bigrams would be many times larger than the cache.
std::vector<TokenStreams::Bigram> TokenStreams::find_frequent_bigrams(
    Index n_columns, std::int64_t min_document_count, const Workers& workers) const {
  struct Successor {
    WordId word;
    std::uint32_t row;
  };
  // Column `n_columns` receives the non-bigrams, which avoids an unpredictable branch.
  const auto n_partitions = static_cast<Index>(partitions_.size());
  std::vector<std::vector<Index>> cursors(n_partitions, std::vector<Index>(n_columns + 1));
  parallel_for(n_partitions, 1, workers, [&](Index, Index p, Index) {
    for_each_bigram(partitions_[p],
                    [&, local = cursors[p].data()](WordId first, WordId, auto, bool is_bigram) {
                      ++local[is_bigram ? first : n_columns];
                    });
  });
  std::vector<Index> offsets(n_columns + 2);
  for (Index first = 0; first <= n_columns; ++first) {
    Index next = offsets[first];
    for (auto& local : cursors) next += std::exchange(local[first], next);
    offsets[first + 1] = next;
  }
  const Buffer<Successor> successors(offsets.back());
  parallel_for(n_partitions, 1, workers, [&](Index, Index p, Index) {
    for_each_bigram(partitions_[p], [&, local = cursors[p].data()](WordId first, WordId second,
                                                                   auto row, bool is_bigram) {
      successors[local[is_bigram ? first : n_columns]++] = {second, row};
    });
  });

  std::vector<std::vector<DocumentCounter>> counters(workers.n_threads);
  std::vector<std::vector<Bigram>> results(workers.n_threads);
  parallel_for(n_columns, 8, workers, [&](Index thread, Index start, Index end) {
    std::vector<DocumentCounter>& local = counters[thread];
    local.resize(n_columns);
    for (Index first = start; first < end; ++first) {
      if (offsets[first + 1] - offsets[first] < min_document_count) continue;
      for (Index i = offsets[first]; i < offsets[first + 1]; ++i)
        local[successors[i].word].add_row(successors[i].row);
      for (Index i = offsets[first]; i < offsets[first + 1]; ++i) {
        const std::int64_t n = std::exchange(local[successors[i].word], {}).n_documents;
        if (n >= min_document_count)
          results[thread].push_back({static_cast<WordId>(first), successors[i].word, n});
      }
    }
  });
  for (std::size_t t = 1; t < results.size(); ++t) {
    results[0].insert(results[0].end(), results[t].begin(), results[t].end());
  }
  return std::move(results[0]);
}

std::pair<const Token*, Index> TokenStreams::read_tokens(Index row, Index n_columns) const {
  thread_local Buffer<Token> buffer;
  const Partition& partition =
      *std::find_if(partitions_.begin(), partitions_.end(),
                    [&](const Partition& candidate) { return row < candidate.end_row; });
  const Index first = row == partition.first_row ? 0 : row_ends_[row - 1];
  const Index n = row_ends_[row] - first;
  Token* tokens = buffer.reserve(n);
  for (Index i = 0; i < n; ++i) {
    prefetch_read(&partition.global_ids[partition.get_prefetch_id(first + i)]);
    const std::uint32_t code = partition.codes[first + i];
    const WordId id = partition.global_ids[code / 2];
    tokens[i] = {id < n_columns ? id : KeyTable::kMissing, (code & 1U) != 0};
  }
  return {tokens, n};
}

}  // namespace bplda
