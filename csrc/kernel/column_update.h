// Algorithm 2's update of Phi, as published. The prior has a gradient for every word, so each step
// costs O(n_words * n_topics).
#pragma once

#include "kernel/batch_gradient.h"
#include "kernel/update_types.h"
#include "simd/functions.h"

namespace bplda::BPLDA_ISA {

// Calls `visitor(address of phi, k, phi, gradient)` for each vector in the rows [first, end).
template <class Visitor>
void for_each_gradient(const Model& model, const MirrorDescentUpdate& update,
                       const BatchGradient& batch, Index first, Index end, const Visitor& visitor) {
  for (Index word = first; word < end; ++word) {
    const Index slot = batch.slot_of_word[word];
    for (Index k = 0; k < model.n_topics; k += kLanes) {
      float* address = update.topic_word + word * model.stride + k;
      const Vec phi = max(load(address) * load(model.column_scale + k), splat(kMinProbability));
      Vec gradient = -update.prior / phi;
      if (slot >= 0) {
        gradient += update.gradient_scale * load(batch.topic_word + slot * model.stride + k);
      }
      visitor(address, k, phi, keep_first_lanes(gradient, model.n_topics - k));
    }
  }
}

// Adds each column's squared gradient to `squared_gradients`.
inline void accumulate_squared_gradients(const Model& model, const MirrorDescentUpdate& update,
                                         const BatchGradient& batch, Index first, Index end,
                                         float* squared_gradients) {
  for_each_gradient(model, update, batch, first, end, [&](float*, Index k, Vec, Vec gradient) {
    store(squared_gradients + k, load(squared_gradients + k) + gradient * gradient);
  });
}

// phi *= exp(-learning_rate * gradient). Adds the new values to `column_sums`, and releases the
// slots of the words [first, end).
inline void apply_mirror_descent_update(const Model& model, const MirrorDescentUpdate& update,
                                        const BatchGradient& batch, Index first, Index end,
                                        const float* learning_rates, float* column_sums) {
  constexpr float kMaxExponent = 60;  // keeps a column's sum finite
  for_each_gradient(
      model, update, batch, first, end, [&](float* address, Index k, Vec phi, Vec gradient) {
        const Vec factor = exp(clamp(-load(learning_rates + k) * gradient, kMaxExponent));
        const Vec value = keep_first_lanes(phi * factor, model.n_topics - k);
        store(address, value);
        store(column_sums + k, load(column_sums + k) + value);
      });
  for (Index word = first; word < end; ++word) {
    if (batch.slot_of_word[word] >= 0) release_slot(model, batch, batch.slot_of_word[word]);
  }
}

}  // namespace bplda::BPLDA_ISA
