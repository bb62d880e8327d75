// Sparse updates of Phi, which cost O(n_topics) per distinct word of the batch.
//
// A row is the word's fixed mass times its distribution R over the topics. The updates change only
// R, so absent words have no gradient, and they report the change in the column sums.
#pragma once

#include "kernel/batch_gradient.h"
#include "kernel/update_types.h"
#include "simd/functions.h"
#include "simd/prefetch.h"

namespace bplda::BPLDA_ISA {

// Lower bound on each entry of R, so that multiplicative updates can increase it again.
constexpr float kMinTopicFraction = 1e-6F;

// Returns the word kPrefetchDistance slots after `slot`, or the last one.
inline Index get_prefetch_word(const BatchGradient& batch, Index slot) {
  constexpr Index kPrefetchDistance = 32;
  return batch.word_of_slot[min(slot + kPrefetchDistance, batch.n_slots - 1)];
}

// Lane i of the result is the sum of `get_row(i)`, for i < n.
template <class GetRow>
Vec compute_row_sums(const Model& model, Index n, const GetRow& get_row) {
  Vec partial_sums[kLanes];
#pragma GCC unroll 16
  for (int i = 0; i < kLanes; ++i) {
    const float* values = get_row(min<Index>(i, n - 1));
    partial_sums[i] = load(values);
    for (Index k = kLanes; k < model.n_topics; k += kLanes) partial_sums[i] += load(values + k);
  }
  return reduce_rows<kLanes>(partial_sums);
}

// Calls `propose(word, slot, row, mass, slot_row)`, which overwrites the gradient in `slot_row`
// with a new row of any scale. Stores that row rescaled to `mass`, and releases the slot. Rows are
// processed in groups of kLanes, so that their sums and divisions vectorize.
template <class Propose>
void update_rows(const Model& model, const RowUpdateTarget& out, const BatchGradient& batch,
                 const Propose& propose) {
  for (Index first = 0; first < batch.n_slots; first += kLanes) {
    const Index n = min<Index>(kLanes, batch.n_slots - first);
    const WordId* words = batch.word_of_slot + first;
    const auto get_row = [&](Index i) { return out.topic_word + words[i] * model.stride; };
    const auto get_slot_row = [&](Index i) {
      return batch.topic_word + (first + i) * model.stride;
    };
    const Vec masses = max(compute_row_sums(model, n, get_row), splat(kMinProbability));
    for (Index i = 0; i < n; ++i) {
      prefetch_read(out.range_of_word + get_prefetch_word(batch, first + i));
      prefetch_write(batch.slot_of_word + get_prefetch_word(batch, first + i));
      propose(words[i], first + i, get_row(i), masses[i], get_slot_row(i));
    }
    const Vec totals = compute_row_sums(model, n, get_slot_row);
    const Vec scales = masses / totals;
    for (Index i = 0; i < n; ++i) {
      float* const destination = get_row(i);
      const float* const proposed = get_slot_row(i);
      float* deltas = out.column_sum_deltas + out.range_of_word[words[i]] * model.stride;
      for (Index k = 0; k < model.n_topics && totals[i] > 0; k += kLanes) {
        const Vec value = load(proposed + k) * scales[i];
        store(deltas + k, load(deltas + k) + (value - load(destination + k)));
        store(destination + k, value);
      }
      release_slot(model, batch, first + i);
    }
  }
}

inline void prefetch_row(const Model& model, const float* rows, Index word) {
  for (Index k = 0; k < model.n_topics; k += kPadding) {
    prefetch_write(rows + word * model.stride + k);
  }
}

// Mirror descent on each word's R and on its weight, with AdaGrad step sizes.
inline void apply_adagrad_update(const Model& model, const AdagradUpdate& update,
                                 const RowUpdateTarget& out, const BatchGradient& batch) {
  constexpr float kEpsilon = 1e-4F;         // added to AdaGrad's denominator for R
  constexpr float kWeightEpsilon = 0.025F;  // added to AdaGrad's denominator for the weights
  constexpr float kMaxLogStep = 20;         // bounds the change in ln R per step
  constexpr float kMaxWordWeight = 1e4F;    // the minimum is its reciprocal
  for (Index first = 0; first < batch.n_slots; first += kLanes) {
    const Index n = min<Index>(kLanes, batch.n_slots - first);
    const WordId* words = batch.word_of_slot + first;
    float gradients[kLanes] = {};
    float squared_gradients[kLanes] = {};
    for (Index i = 0; i < n; ++i) {
      const Index prefetch_word = get_prefetch_word(batch, first + i);
      prefetch_write(update.weight_squared_gradients + prefetch_word);
      prefetch_write(update.word_weights + prefetch_word);
      gradients[i] = batch.log_weight_gradients[first + i];
      squared_gradients[i] = update.weight_squared_gradients[words[i]] +=
          gradients[i] * gradients[i];
    }
    const Vec factor = exp(-update.weight_learning_rate * load(gradients) /
                           (sqrt(load(squared_gradients)) + kWeightEpsilon));
    for (Index i = 0; i < n; ++i) {
      float& weight = update.word_weights[words[i]];
      weight = min(max(weight * factor[i], 1 / kMaxWordWeight), kMaxWordWeight);
    }
  }

  update_rows(
      model, out, batch,
      [&](Index word, Index slot, const float* row, float mass, float* slot_row) {
        const float* const phi_gradient = slot_row;
        float* const new_row = slot_row;
        const Index prefetch_word = get_prefetch_word(batch, slot);
        prefetch_row(model, out.topic_word, prefetch_word);
        prefetch_row(model, update.squared_gradients, prefetch_word);
        prefetch_row(model, update.initial_topic_word, prefetch_word);
        float* squared_gradients = update.squared_gradients + word * model.stride;
        const float* initial_topic_word = update.initial_topic_word + word * model.stride;
        const float proximal_weight = update.proximal_weight * batch.document_counts[slot] / mass;
        for (Index k = 0; k < model.n_topics; k += kLanes) {
          const Vec previous = load(row + k);
          const Vec gradient = load(phi_gradient + k) * previous * load(model.column_scale + k) +
                               proximal_weight * (previous - load(initial_topic_word + k));
          const Vec squared_gradient = load(squared_gradients + k) + gradient * gradient;
          store(squared_gradients + k, squared_gradient);
          const Vec log_step =
              -update.learning_rate * gradient / (sqrt(squared_gradient) + kEpsilon);
          const Vec updated = previous * exp(clamp(log_step, kMaxLogStep));
          store(new_row + k, keep_first_lanes(max(updated, splat(mass * kMinTopicFraction)),
                                              model.n_topics - k));
        }
      });
}

// Online EM. The new R is a weighted sum of the previous R, the batch's expected counts and the
// pseudocounts.
inline void apply_online_em_update(const Model& model, const OnlineEmUpdate& update,
                                   const RowUpdateTarget& out, const BatchGradient& batch) {
  update_rows(model, out, batch,
              [&](Index word, Index slot, const float* row, float mass, float* slot_row) {
                const float* const phi_gradient = slot_row;
                float* const new_row = slot_row;
                prefetch_row(model, out.topic_word, get_prefetch_word(batch, slot));
                const float retained_count = update.retained_counts[word] / mass;
                const float pseudocount = update.pseudocounts[word] * batch.document_counts[slot];
                for (Index k = 0; k < model.n_topics; k += kLanes) {
                  const Vec expected_count = -load(phi_gradient + k) * load(model.column_scale + k);
                  const Vec value = load(row + k) * (retained_count + expected_count) + pseudocount;
                  store(new_row + k, keep_first_lanes(value, model.n_topics - k));
                }
              });
}

}  // namespace bplda::BPLDA_ISA
