// Skip-gram with negative sampling. A batch shares its negatives, so that scores and gradients are
// small matrix products on rows that stay in the first-level cache.
#pragma once

#include "embeddings/pair_batch.h"
#include "simd/functions.h"
#include "simd/matrix.h"
#include "simd/prefetch.h"

namespace bplda::BPLDA_ISA {

// A batch's context ids and learning rates, with one SIMD lane per pair.
//
// The updates for a word that repeats within a batch sum to one large step. Repetitive text fills
// entire batches with one word, whose vector would diverge, so that step is limited. In a small
// corpus, which has few blocks, all the pairs of an ordinary window are in one batch. The limit
// therefore allows kWindowPairs repeats, and decreases with more, down to half.
struct PairVectors {
  static constexpr float kWindowPairs = 6;                  // mean for the default window
  static constexpr float kMaxStep = kWindowPairs * 0.025F;  // at the default learning rate
  static constexpr Index kVectors = kPairBatchSize / kLanes;

  PairVectors(const WordPair* pairs, Index size, float learning_rate) {
    alignas(64) WordId ids[2][kPairBatchSize] = {};
    for (Index i = 0; i < size; ++i) {
      ids[0][i] = pairs[i].word;
      ids[1][i] = pairs[i].context;
    }
    __builtin_memcpy(contexts, ids[1], sizeof(contexts));
    for (Index v = 0; v < kVectors; ++v) {
      IntVec words;
      __builtin_memcpy(&words, ids[0] + v * kLanes, sizeof(words));
      IntVec repeats = {};
      for (Index i = 0; i < size; ++i) repeats -= words == pairs[i].word;
      const Vec inverse_repeats = 1.0F / __builtin_convertvector(repeats, Vec);
      const Vec step_fraction = max(min(kWindowPairs * inverse_repeats, splat(1.0F)), splat(0.5F));
      const Vec limit = max(kMaxStep * step_fraction, splat(learning_rate)) * inverse_repeats;
      learning_rates[v] = keep_first_lanes(min(limit, splat(learning_rate)), size - v * kLanes);
    }
  }

  IntVec contexts[kVectors];
  Vec learning_rates[kVectors];  // zero past the batch's end
};

// Trains a batch on some of its negatives and, if `Positive`, on its own contexts, which have the
// target index `Negatives`.
template <int Negatives, bool Positive>
class SkipGramTile {
 public:
  SkipGramTile(const VectorTables& tables, const PairBatch& batch, const PairVectors& vectors,
               const WordId* negatives)
      : batch_(batch),
        vectors_(vectors),
        negative_ids_(negatives),
        width_(round_up_to_lanes(tables.n_components)) {
    for (int n = 0; n < Negatives; ++n)
      negatives_[n] = tables.contexts + negative_ids_[n] * tables.stride;
  }

  void train_batch(const SkipGramStep& step, const PairBatch& next) {
    for (Index first = 0; first < kPairBatchSize; first += kLanes) compute_steps(step, first);
    for (Index column = 0; column < width_; column += kLanes) update_rows(column, next);
  }

 private:
  static constexpr int kTargets = Negatives + (Positive ? 1 : 0);
  static constexpr int kRows = kLanes == 16 ? 4 : 2;  // limited by the number of vector registers

  // Writes each score as a vector of partial sums.
  void compute_partial_scores(Index first, Vec (*partial_scores)[kLanes], Index offset) const {
    Vec sums[kRows][kTargets] = {};
    for (Index column = 0; column < width_; column += kLanes) {
#pragma GCC unroll 4
      for (int i = 0; i < kRows; ++i) {
        const Vec word = load(batch_.words[first + i] + column);
#pragma GCC unroll 8
        for (int n = 0; n < Negatives; ++n) sums[i][n] += word * load(negatives_[n] + column);
        if constexpr (Positive) {
          sums[i][Negatives] += word * load(batch_.contexts[first + i] + column);
        }
      }
    }
#pragma GCC unroll 4
    for (int i = 0; i < kRows; ++i) {
#pragma GCC unroll 8
      for (int n = 0; n < kTargets; ++n) partial_scores[n][offset + i] = sums[i][n];
    }
  }

  void compute_steps(const SkipGramStep& step, Index first) {
    Vec partial_scores[kTargets][kLanes];
    for (Index offset = 0; offset < kLanes; offset += kRows)
      compute_partial_scores(first + offset, partial_scores, offset);
    const IntVec contexts = vectors_.contexts[first / kLanes];
    const Vec learning_rate = vectors_.learning_rates[first / kLanes];
#pragma GCC unroll 8
    for (int n = 0; n < Negatives; ++n) {
      const Vec weight =
          contexts == negative_ids_[n] ? splat(step.collision_weight) : splat(step.negative_weight);
      store(steps_[n] + first,
            -learning_rate * weight / (1.0F + exp(-reduce_rows<kLanes>(partial_scores[n]))));
    }
    if constexpr (Positive) {
      store(steps_[Negatives] + first,
            learning_rate / (1.0F + exp(reduce_rows<kLanes>(partial_scores[Negatives]))));
    }
  }

  // Each row is read just before it is written, so a row that occurs twice gets both updates.
  void update_rows(Index column, const PairBatch& next) const {
    Vec negatives[Negatives];
    Vec negative_deltas[Negatives] = {};
#pragma GCC unroll 8
    for (int n = 0; n < Negatives; ++n) negatives[n] = load(negatives_[n] + column);
#pragma GCC unroll 4
    for (Index i = 0; i < kPairBatchSize; ++i) {
      float* const word_address = batch_.words[i] + column;
      const Vec word = load(word_address);
      Vec new_word = word;
      if constexpr (Positive) {
        next.prefetch_pair(i, column);
        float* const context_address = batch_.contexts[i] + column;
        const Vec context = load(context_address);
        const float positive_step = steps_[Negatives][i];
        new_word += positive_step * context;
        store(context_address, context + positive_step * word);
      }
#pragma GCC unroll 8
      for (int n = 0; n < Negatives; ++n) {
        new_word += steps_[n][i] * negatives[n];
        negative_deltas[n] += steps_[n][i] * word;
      }
      store(word_address, new_word);
    }
#pragma GCC unroll 8
    for (int n = 0; n < Negatives; ++n) {
      store(negatives_[n] + column, load(negatives_[n] + column) + negative_deltas[n]);
    }
  }

  const PairBatch& batch_;
  const PairVectors& vectors_;
  const WordId* negative_ids_;
  Index width_;
  float* negatives_[Negatives];
  alignas(64) float steps_[kTargets][kPairBatchSize];  // -learning_rate * d(loss) / d(score)
};

inline void apply_skip_gram_step(const VectorTables& tables, const SkipGramStep& step,
                                 float* padding_row) {
  constexpr int kMaxTileNegatives = 5;  // limited by the number of vector registers
  const auto train_batch = [&](const PairBatch& batch, const PairBatch& next) {
    const WordId* negatives = step.negatives + batch.first / kPairBatchSize * step.n_negatives;
    for (Index n = 0; next.size > 0 && n < step.n_negatives; ++n) {
      const float* row = tables.contexts + negatives[step.n_negatives + n] * tables.stride;
      for (Index column = 0; column < tables.stride; column += kPadding)
        prefetch_write(row + column);
    }
    const PairVectors vectors(step.pairs + batch.first, batch.size, step.learning_rate);
    dispatch_constant<kMaxTileNegatives>(step.n_negatives, [&](auto size) {
      SkipGramTile<size.kValue, true>(tables, batch, vectors, negatives).train_batch(step, next);
    });
    for (Index n_done = kMaxTileNegatives; n_done < step.n_negatives; n_done += kMaxTileNegatives) {
      dispatch_constant<kMaxTileNegatives>(step.n_negatives - n_done, [&](auto size) {
        SkipGramTile<size.kValue, false>(tables, batch, vectors, negatives + n_done)
            .train_batch(step, next);
      });
    }
  };
  for_each_batch(tables, step.pairs, step.n_pairs, padding_row, train_batch);
}

}  // namespace bplda::BPLDA_ISA
