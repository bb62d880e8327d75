#include "core/near_duplicates.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "core/random.h"

namespace bplda {
namespace {

constexpr int kHashCount = 32;
constexpr int kBandSize = 3;  // hashes that must all agree to propose a pair
// The last band is the full signature, so that no other document can separate exact copies.
constexpr int kBandCount = kHashCount / kBandSize + 1;
constexpr int kMinEqualHashes = 12;  // a pair with fewer is rejected without reading its documents
// Only a document's highest word ids are hashed. That is a consistent sample of its words, and in a
// vocabulary built from texts they are the rarest terms.
constexpr Index kMaxHashedWords = 96;
constexpr Index kGrainSize = 512;  // rows

using RowIndex = std::int32_t;
constexpr RowIndex kNoRow = -1;

// Hashes have 16 bits, because every instruction set has vector multiply and minimum for those.
using HashVector = std::int16_t __attribute__((vector_size(16)));
using UnsignedHashVector = std::uint16_t __attribute__((vector_size(16)));
constexpr int kVectorCount = kHashCount * sizeof(std::int16_t) / sizeof(HashVector);

struct Signature {
  std::array<std::int16_t, kHashCount> minima;
  bool can_match;  // false if the document's total weight is below `min_shared_weight`

  [[nodiscard]] std::uint64_t hash_band(int band) const {
    if (band + 1 < kBandCount) return hash_range(band * kBandSize, kBandSize, 0);
    std::uint64_t hash = 0;
    for (int start = 0; start < kHashCount; start += 4) hash = hash_range(start, 4, hash);
    return hash;
  }

  [[nodiscard]] std::uint64_t hash_range(int start, int size, std::uint64_t seed) const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &minima[start], size * sizeof(std::int16_t));
    return generate_random(seed, bits);
  }

  [[nodiscard]] int count_equal_hashes(const Signature& other) const {
    int count = 0;
    for (int i = 0; i < kHashCount; ++i) count += minima[i] == other.minima[i] ? 1 : 0;
    return count;
  }
};

// Hash i of a word is low * multipliers[0][i] + high * multipliers[1][i], modulo 2^16, for two
// 16-bit parts of the word's random number.
using Multipliers = std::array<std::array<UnsignedHashVector, kVectorCount>, 2>;

Multipliers make_multipliers() {
  std::array<std::uint16_t, 2 * std::size_t{kHashCount}> values{};
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<std::uint16_t>(generate_random(1, i) | 1U);
  Multipliers multipliers{};
  std::memcpy(multipliers.data(), values.data(), sizeof multipliers);
  return multipliers;
}

Signature compute_signature(const Document& document, const DuplicateRule& rule,
                            const Multipliers& multipliers) {
  std::array<HashVector, kVectorCount> minima{};
  minima.fill(HashVector{} + std::numeric_limits<std::int16_t>::max());
  double total_weight = 0;
  Index n_hashed = 0;
  for (Index i = document.length - 1; i >= 0 && n_hashed < kMaxHashedWords; --i) {
    const float weight = rule.word_weights[document.words[i]];
    if (weight == 0) continue;
    total_weight += weight;
    ++n_hashed;
    const std::uint64_t random = generate_random(0, document.words[i]);
    const auto low = static_cast<std::uint16_t>(random);
    const auto high = static_cast<std::uint16_t>(random >> 16U);
    for (int j = 0; j < kVectorCount; ++j) {
      const auto hashes =
          reinterpret_cast<HashVector>(low * multipliers[0][j] + high * multipliers[1][j]);
      minima[j] = hashes < minima[j] ? hashes : minima[j];
    }
  }
  const bool can_match =
      n_hashed == kMaxHashedWords || (n_hashed > 0 && total_weight >= rule.min_shared_weight);
  Signature signature{{}, can_match};
  std::memcpy(signature.minima.data(), minima.data(), sizeof minima);
  return signature;
}

// A corpus and the MinHash signature of each row.
class SignedCorpus {
 public:
  SignedCorpus(const Corpus& corpus, const DuplicateRule& rule, const Workers& workers)
      : corpus_(corpus), rule_(rule) {
    if (corpus.size() > std::numeric_limits<RowIndex>::max())
      throw std::invalid_argument("Near-duplicate search takes at most 2**31 - 1 documents.");
    signatures_.resize(corpus.size());
    const Multipliers multipliers = make_multipliers();
    parallel_for(corpus.size(), kGrainSize, workers, [&](Index, Index first, Index end) {
      for (Index row = first; row < end; ++row)
        signatures_[row] = compute_signature(corpus[row], rule, multipliers);
    });
  }

  [[nodiscard]] RowIndex size() const { return static_cast<RowIndex>(signatures_.size()); }
  const Signature& operator[](Index row) const { return signatures_[row]; }

  [[nodiscard]] bool is_duplicate(Index row, const SignedCorpus& other, Index other_row) const {
    if (signatures_[row].count_equal_hashes(other[other_row]) < kMinEqualHashes) return false;
    const Document& a = corpus_[row];
    const Document& b = other.corpus_[other_row];
    double shared_weight = 0;
    double intersection = 0;
    for (Index i = 0, j = 0; i < a.length && j < b.length;) {
      const WordId first = a.words[i];
      const WordId second = b.words[j];
      if (first == second) {
        shared_weight += rule_.word_weights[first];
        intersection += double{rule_.word_weights[first]} * std::min(a.counts[i], b.counts[j]);
      }
      i += first <= second ? 1 : 0;
      j += second <= first ? 1 : 0;
    }
    if (shared_weight < rule_.min_shared_weight) return false;
    const double union_size = sum_weighted_counts(a) + sum_weighted_counts(b) - intersection;
    return intersection >= rule_.min_similarity * union_size;
  }

 private:
  [[nodiscard]] double sum_weighted_counts(const Document& document) const {
    double sum = 0;
    for (Index i = 0; i < document.length; ++i)
      sum += double{rule_.word_weights[document.words[i]]} * document.counts[i];
    return sum;
  }

  const Corpus& corpus_;
  const DuplicateRule& rule_;
  std::vector<Signature> signatures_;
};

// Maps the hash of one band to the latest row that had it, with linear probing.
class BandTable {
 public:
  explicit BandTable(Index n_rows) {
    std::size_t capacity = 2;
    while (capacity < 2 * static_cast<std::size_t>(n_rows)) capacity *= 2;
    slots_.resize(capacity);
  }

  [[nodiscard]] RowIndex find_row(std::uint64_t hash) const { return slots_[find_slot(hash)].row; }

  // Returns the previous row with `hash`, or kNoRow.
  RowIndex replace_row(std::uint64_t hash, RowIndex row) {
    Slot& slot = slots_[find_slot(hash)];
    const RowIndex previous = slot.row;
    slot = {static_cast<std::uint32_t>(hash >> 32U), row};
    return previous;
  }

 private:
  struct Slot {
    std::uint32_t tag = 0;
    RowIndex row = kNoRow;
  };

  [[nodiscard]] std::size_t find_slot(std::uint64_t hash) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t index = hash & mask;
    while (slots_[index].row != kNoRow && slots_[index].tag != hash >> 32U)
      index = (index + 1) & mask;
    return index;
  }

  std::vector<Slot> slots_;
};

std::int64_t find_root(std::int64_t* parents, std::int64_t row) {
  while (parents[row] != row) row = parents[row] = parents[parents[row]];
  return row;
}

}  // namespace

void group_near_duplicates(const Corpus& corpus, const DuplicateRule& rule, std::int64_t* out,
                           const Workers& workers) {
  const SignedCorpus rows(corpus, rule, workers);
  const Index n_rows = rows.size();
  // Each row is paired with the previous row of each of its buckets.
  std::vector<RowIndex> neighbors(kBandCount * n_rows, kNoRow);
  parallel_for(kBandCount, 1, workers, [&](Index, Index band, Index) {
    BandTable table(n_rows);
    for (RowIndex row = 0; row < n_rows; ++row) {
      if (!rows[row].can_match) continue;
      const std::uint64_t hash = rows[row].hash_band(static_cast<int>(band));
      neighbors[band * n_rows + row] = table.replace_row(hash, row);
    }
  });
  parallel_for(n_rows, kGrainSize, workers, [&](Index, Index first, Index end) {
    for (Index row = first; row < end; ++row) {
      RowIndex latest_checked = kNoRow;
      for (int band = 0; band < kBandCount; ++band) {
        RowIndex& neighbor = neighbors[band * n_rows + row];
        if (neighbor == kNoRow) continue;
        const bool is_new = neighbor != latest_checked;
        latest_checked = neighbor;
        if (!is_new || !rows.is_duplicate(row, rows, neighbor)) neighbor = kNoRow;
      }
    }
  });

  std::iota(out, out + n_rows, std::int64_t{0});
  for (int band = 0; band < kBandCount; ++band) {
    for (Index row = 0; row < n_rows; ++row) {
      const RowIndex neighbor = neighbors[band * n_rows + row];
      if (neighbor == kNoRow) continue;
      const std::int64_t a = find_root(out, row);
      const std::int64_t b = find_root(out, neighbor);
      out[std::max(a, b)] = std::min(a, b);
    }
  }
  for (Index row = 0; row < n_rows; ++row) out[row] = out[out[row]];
}

void match_near_duplicates(const Corpus& corpus, const Corpus& references,
                           const DuplicateRule& rule, bool* out, const Workers& workers) {
  const SignedCorpus queries(corpus, rule, workers);
  const SignedCorpus indexed(references, rule, workers);
  std::vector<BandTable> tables(kBandCount, BandTable(indexed.size()));
  for (int band = 0; band < kBandCount; ++band) {
    for (RowIndex row = 0; row < indexed.size(); ++row) {
      if (indexed[row].can_match) tables[band].replace_row(indexed[row].hash_band(band), row);
    }
  }
  parallel_for(queries.size(), kGrainSize, workers, [&](Index, Index first, Index end) {
    for (Index row = first; row < end; ++row) {
      out[row] = false;
      for (int band = 0; band < kBandCount && queries[row].can_match && !out[row]; ++band) {
        const RowIndex candidate = tables[band].find_row(queries[row].hash_band(band));
        out[row] = candidate != kNoRow && queries.is_duplicate(row, indexed, candidate);
      }
    }
  });
}

}  // namespace bplda
