// The state of one document's unrolled inference: its rows of Phi, and the activations that each
// layer saves for backpropagation.
#pragma once

#include "kernel/document_block.h"
#include "simd/functions.h"
#include "simd/prefetch.h"

namespace bplda::BPLDA_ISA {

struct Layer {
  float* proportions;            // theta on entry
  float* next_proportions;       // theta on exit
  float* negative_gradient;      // g = -df/dtheta
  float* ratios;                 // r = x / (Phi theta)
  float* inverse_probabilities;  // 1 / (Phi theta)
  float* step_size;

  // Outputs of the backward pass for a loss Q. Each takes over the storage of the activation that
  // it is computed from, which keeps the gradient's factors contiguous and in the cache.
  [[nodiscard]] float* g_adjoint() const { return negative_gradient; }                // v = dQ/dg
  [[nodiscard]] float* probability_adjoint() const { return inverse_probabilities; }  // -q
};

class DocumentActivations {
 public:
  // `arena` must have `compute_workspace_size` floats. Unless `keep_layers`, each layer overwrites
  // the previous one. Costs O(length * n_topics).
  DocumentActivations(const Model& weights, const Document& document, bool keep_layers,
                      Arena& arena)
      : model(weights),
        length(document.length),
        word_width(round_up_to_lanes(length)),
        topic_width(round_up_to_lanes(model.n_topics)),
        counts(compute_weighted_counts(model, document, keep_layers, arena)),
        block(model, document.words, length, arena),
        word_scratch(arena.allocate(word_width)),
        topic_scratch(arena.allocate(topic_width)),
        n_slots_(keep_layers ? model.settings.n_layers + 1 : 2),
        keep_layers_(keep_layers),
        word_factors_(arena.allocate(2 * n_slots_ * word_width)),
        topic_factors_(arena.allocate(2 * n_slots_ * topic_width)),
        step_sizes_(arena.allocate(n_slots_)) {}

  // Layer `n_layers` is the output layer: inference writes only its `proportions`.
  [[nodiscard]] Layer get_layer(Index layer_index) const {
    const Index slot = keep_layers_ ? layer_index : layer_index % 2;
    const Index next_slot = keep_layers_ ? layer_index + 1 : 1 - slot;
    return {topic_factors_ + (2 * slot + 1) * topic_width,
            topic_factors_ + (2 * next_slot + 1) * topic_width,
            topic_factors_ + 2 * slot * topic_width,
            word_factors_ + 2 * slot * word_width,
            word_factors_ + (2 * slot + 1) * word_width,
            step_sizes_ + slot};
  }
  [[nodiscard]] Layer get_output_layer() const { return get_layer(model.settings.n_layers); }

  // Rows alternate (r, -q) and (v, theta), so the gradient with respect to Phi is word_factors' *
  // topic_factors.
  [[nodiscard]] Matrix get_word_factors(Index first, Index end) const {
    return {word_factors_ + first * word_width, end - first, word_width, word_width};
  }
  [[nodiscard]] Matrix get_topic_factors(Index first, Index end) const {
    return {topic_factors_ + first * topic_width, end - first, topic_width, topic_width};
  }

  const Model& model;
  const Index length;
  const Index word_width;
  const Index topic_width;
  float* const counts;  // x: weighted, and padded with zeros
  const DocumentBlock block;
  float* const word_scratch;
  float* const topic_scratch;

 private:
  static float* compute_weighted_counts(const Model& model, const Document& document,
                                        bool is_training, Arena& arena) {
    const Index width = round_up_to_lanes(document.length);
    float* counts = arena.allocate(width);
    float* weights = arena.allocate(width);
    // Local copies, so that the compiler need not reload them after each store.
    const auto [words, raw_counts, length] = document;
    const float* const rows = model.topic_word;
    const float* const word_weights = model.word_weights;
    const Index stride = model.stride;
    // A Phi of at most this many floats stays in the cache, unless training is writing to it.
    constexpr Index kMaxCachedFloats = Index{1} << 21;
    for (Index k = 0; k < stride && (is_training || model.n_words * stride > kMaxCachedFloats);
         k += kPadding) {
      for (Index i = 0; i < length; ++i) prefetch_read(rows + words[i] * stride + k);
    }
    for (Index i = 0; i < length; ++i) weights[i] = word_weights[words[i]];
    for (Index i = 0; i < length; ++i) counts[i] = raw_counts[i];
    for (Index i = 0; i < width; i += kLanes) {
      Vec count = load(counts + i);
      if (model.settings.log_counts) count = log(1.0F + count) * (1 / kLn2);
      store(counts + i, keep_first_lanes(count * load(weights + i), document.length - i));
    }
    return counts;
  }

  Index n_slots_;
  bool keep_layers_;
  float* word_factors_;
  float* topic_factors_;
  float* step_sizes_;
};

}  // namespace bplda::BPLDA_ISA
