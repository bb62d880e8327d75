// Inference and backpropagation at one point of the integrated gradients path.
#pragma once

#include "kernel/backprop.h"
#include "kernel/inference.h"

namespace bplda::BPLDA_ISA {

// Returns the derivative with respect to the neutral word's count, which is added to every topic's
// g. Call it after backpropagation.
inline Vec compute_neutral_gradient(const DocumentActivations& activations) {
  Vec total{};
  for (Index layer_index = 0; layer_index < activations.model.settings.n_layers; ++layer_index) {
    for (Index k = 0; k < activations.topic_width; k += kLanes) {
      total += load(activations.get_layer(layer_index).g_adjoint() + k);
    }
  }
  return reduce_sum(total);
}

// If `point.direction` is not null, `point.interpolation_weight` must be positive.
inline void evaluate_path_point(const Model& model, const Document& document,
                                const PathPoint& point, float* workspace) {
  Arena arena(workspace);
  const DocumentActivations activations(model, document, true, arena);
  float* log_count_gradient = arena.allocate(activations.word_width);
  Vec total_count{};
  for (Index i = 0; i < activations.length; i += kLanes) {
    total_count += load(activations.counts + i);
    store(activations.counts + i, point.interpolation_weight * load(activations.counts + i));
    store(log_count_gradient + i, Vec{});
  }
  float* ones = arena.allocate(activations.topic_width);
  for (Index k = 0; k < activations.topic_width; k += kLanes) {
    store(ones + k, keep_first_lanes(splat(1), model.n_topics - k));
  }
  const PseudoWord neutral_word{ones,
                                (1 - point.interpolation_weight) * reduce_sum(total_count)[0]};
  dispatch_step_rule(model.settings.rule, [&](auto rule) {
    infer_proportions<decltype(rule)>(activations, neutral_word);
  });
  if (point.proportions != nullptr) {
    __builtin_memcpy(point.proportions, activations.get_output_layer().proportions,
                     model.n_topics * sizeof(float));
  }
  if (point.direction == nullptr) return;

  float* theta_gradient = arena.allocate(activations.topic_width);
  __builtin_memcpy(theta_gradient, point.direction, activations.topic_width * sizeof(float));
  dispatch_step_rule(model.settings.rule, [&](auto rule) {
    backpropagate_layers<decltype(rule)>(activations, theta_gradient, log_count_gradient);
  });
  const Vec neutral_gradient = compute_neutral_gradient(activations);
  for (Index i = 0; i < activations.length; i += kLanes) {
    store(log_count_gradient + i,
          (load(log_count_gradient + i) - load(activations.counts + i) * neutral_gradient) /
              point.interpolation_weight);
  }
  __builtin_memcpy(point.word_gradients, log_count_gradient, document.length * sizeof(float));
}

}  // namespace bplda::BPLDA_ISA
