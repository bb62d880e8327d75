// Algorithm 3: backpropagation through the layers of inference. Step sizes are treated as
// constants.
#pragma once

#include "kernel/activations.h"

namespace bplda::BPLDA_ISA {

// Requires activations created with `keep_layers`. `theta_gradient` is dQ/dtheta at the output on
// entry, and is overwritten. Writes each layer's v and -q, and adds x * dQ/dx to
// `log_count_gradient`. Costs O(n_layers * length * n_topics).
template <class Rule>
void backpropagate_layers(const DocumentActivations& activations, float* theta_gradient,
                          float* log_count_gradient) {
  const Model& model = activations.model;
  for (Index layer_index = model.settings.n_layers - 1; layer_index >= 0; --layer_index) {
    const Layer layer = activations.get_layer(layer_index);
    Vec mean{};
    for (Index k = 0; k < model.n_topics; k += kLanes) {
      mean += load(layer.next_proportions + k) * load(theta_gradient + k);
    }
    mean = reduce_sum(mean);

    // xi = theta_gradient - mean;  v = s'(g) theta' xi
    // theta_gradient = theta' xi / theta - a v / theta^2
    for (Index k = 0; k < model.n_topics; k += kLanes) {
      const Vec inverse_theta = 1.0F / max(load(layer.proportions + k), splat(kMinProportion));
      const Vec logit_gradient =
          load(layer.next_proportions + k) * (load(theta_gradient + k) - mean);
      const Vec v =
          Rule::compute_slope(load(layer.negative_gradient + k), *layer.step_size) * logit_gradient;
      store(layer.g_adjoint() + k, v);
      store(theta_gradient + k,
            (logit_gradient - load(model.prior + k) * v * inverse_theta) * inverse_theta);
    }

    // q = (Phi v) x / (Phi theta)^2
    activations.block.multiply(layer.g_adjoint(), activations.word_scratch);
    for (Index i = 0; i < activations.length; i += kLanes) {
      const Vec count_gradient = load(activations.word_scratch + i) * load(layer.ratios + i);
      store(log_count_gradient + i, load(log_count_gradient + i) + count_gradient);
      store(layer.probability_adjoint() + i,
            -count_gradient * load(layer.inverse_probabilities + i));
    }
    if (layer_index == 0) break;

    // theta_gradient -= Phi' q
    activations.block.multiply_transposed(layer.probability_adjoint(), activations.topic_scratch);
    for (Index k = 0; k < model.n_topics; k += kLanes) {
      store(theta_gradient + k, load(theta_gradient + k) + load(activations.topic_scratch + k));
    }
  }
}

}  // namespace bplda::BPLDA_ISA
