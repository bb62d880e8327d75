// Algorithm 1: mirror descent on f(theta) = -x' ln(Phi theta) - a' ln theta over the simplex.
#pragma once

#include "kernel/step_rules.h"

namespace bplda::BPLDA_ISA {

// Writes the layer's 1 / (Phi theta) and r = x / (Phi theta).
inline void compute_word_ratios(const DocumentActivations& activations, const Layer& layer) {
  float* const probabilities = layer.inverse_probabilities;  // inverted in place
  activations.block.multiply(layer.proportions, probabilities);
  for (Index i = 0; i < activations.length; i += kLanes) {
    const Vec inverse = 1.0F / max(load(probabilities + i), splat(kMinProbability));
    store(layer.inverse_probabilities + i, inverse);
    store(layer.ratios + i, load(activations.counts + i) * inverse);
  }
}

// An additional word in the document, whose row of Phi is `topic_likelihoods`: a known label, or
// the neutral word of an explanation. It is absent if `topic_likelihoods` is null.
struct PseudoWord {
  const float* topic_likelihoods = nullptr;
  float count = 0;
};

inline void add_pseudo_word(const DocumentActivations& activations, const Layer& layer,
                            const PseudoWord& pseudo_word) {
  Vec total{};
  for (Index k = 0; k < activations.topic_width; k += kLanes) {
    total += load(pseudo_word.topic_likelihoods + k) * load(layer.proportions + k);
  }
  const Vec ratio = pseudo_word.count / max(reduce_sum(total), splat(kMinProbability));
  for (Index k = 0; k < activations.topic_width; k += kLanes) {
    store(layer.negative_gradient + k,
          load(layer.negative_gradient + k) + ratio * load(pseudo_word.topic_likelihoods + k));
  }
}

// Writes theta to the output layer's `proportions`, starting from `initial_proportions` or else
// from the uniform distribution. Costs O(n_layers * length * n_topics).
template <class Rule>
void infer_proportions(const DocumentActivations& activations, const PseudoWord& pseudo_word = {},
                       const float* initial_proportions = nullptr) {
  const Model& model = activations.model;
  const Vec uniform = splat(1.0F / static_cast<float>(model.n_topics));
  for (Index k = 0; k < model.n_topics; k += kLanes) {
    const Vec value = initial_proportions != nullptr ? load(initial_proportions + k) : uniform;
    store(activations.get_layer(0).proportions + k, keep_first_lanes(value, model.n_topics - k));
  }
  float step_size = model.settings.step_size;
  for (Index layer_index = 0; layer_index < model.settings.n_layers; ++layer_index) {
    const Layer layer = activations.get_layer(layer_index);
    // g = Phi' (x / Phi theta) + a / theta
    compute_word_ratios(activations, layer);
    activations.block.multiply_transposed(layer.ratios, layer.negative_gradient);
    for (Index k = 0; k < model.n_topics; k += kLanes) {
      const Vec proportions = max(load(layer.proportions + k), splat(kMinProportion));
      store(layer.negative_gradient + k,
            load(layer.negative_gradient + k) + load(model.prior + k) / proportions);
    }
    if (pseudo_word.topic_likelihoods != nullptr) add_pseudo_word(activations, layer, pseudo_word);
    Rule::apply_step(activations, layer, step_size);
    step_size = *layer.step_size;
  }
}

}  // namespace bplda::BPLDA_ISA
