#pragma once

#include "kernel/types.h"
#include "simd/matrix.h"
#include "simd/prefetch.h"

namespace bplda::BPLDA_ISA {

// Adds one document's gradient for the words [first_word, end_word) to `shared_batch`. Costs
// O(length), plus O(rank * n_topics) per word in the range.
inline void accumulate_gradient(const Model& model, const DocumentGradient& gradient,
                                WordId first_word, WordId end_word, BatchGradient& shared_batch) {
  std::int32_t first = 0;
  std::int32_t end = 0;
  for (Index i = 0; i < gradient.length; ++i) {  // vectorizes, unlike a binary search
    first += static_cast<std::int32_t>(gradient.words[i] < first_word);
    end += static_cast<std::int32_t>(gradient.words[i] < end_word);
  }
  BatchGradient batch = shared_batch;
  const Index stride = model.stride;
  const Matrix topic_factors{gradient.topic_factors, gradient.rank,
                             round_up_to_lanes(model.n_topics), stride};
  constexpr Index kChunkSize = 64;  // words per matrix product
  for (Index start = first; start < end; start += kChunkSize) {
    float* rows[kChunkSize];
    Index n = min(kChunkSize, end - start);
    for (Index i = 0; i < n; ++i) prefetch_write(batch.slot_of_word + gradient.words[start + i]);
    for (Index factor = 0; factor < gradient.rank; ++factor) {
      for (Index i = 0; i < n; i += kPadding) {
        prefetch_read(gradient.word_factors + factor * gradient.length + start + i);
      }
    }
    for (Index i = 0; i < n; ++i) {
      // Branchless, because whether a word already has a slot is unpredictable.
      const WordId word = gradient.words[start + i];
      const Index existing_slot = batch.slot_of_word[word];
      const auto is_new = static_cast<Index>(existing_slot < 0);
      const Index slot = existing_slot + (-is_new & (batch.n_slots + 1));
      batch.n_slots += is_new;
      batch.slot_of_word[word] = static_cast<std::int32_t>(slot);
      batch.word_of_slot[slot] = word;
      batch.log_weight_gradients[slot] += gradient.log_weight_gradients[start + i];
      batch.document_counts[slot] += 1;
      rows[i] = batch.topic_word + slot * stride;
    }
    for (; n % 4 != 0; ++n) rows[n] = batch.discard_row;
    add_outer_products({gradient.word_factors + start, gradient.rank, n, gradient.length},
                       topic_factors, rows);
  }
  shared_batch.n_slots = batch.n_slots;
}

// Resets `slot` to the unused state that `accumulate_gradient` requires.
inline void release_slot(const Model& model, const BatchGradient& batch, Index slot) {
  batch.slot_of_word[batch.word_of_slot[slot]] = -1;
  batch.log_weight_gradients[slot] = 0;
  batch.document_counts[slot] = 0;
  for (Index k = 0; k < model.n_topics; k += kLanes) {
    store(batch.topic_word + slot * model.stride + k, Vec{});
  }
}

}  // namespace bplda::BPLDA_ISA
