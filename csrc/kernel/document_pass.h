// The forward and backward pass over one document: a prediction, or a loss and its gradient.
#pragma once

#include "kernel/backprop.h"
#include "kernel/heads.h"
#include "kernel/inference.h"
#include "kernel/word_masking.h"
#include "simd/prefetch.h"

namespace bplda::BPLDA_ISA {

inline Matrix get_coef_matrix(const Model& model) {
  return {model.coef, model.n_outputs, round_up_to_lanes(model.n_topics), model.stride};
}

inline void predict_document(const Model& model, const Document& document, float* workspace,
                             float* proportions, float* outputs) {
  Arena arena(workspace);
  const DocumentActivations activations(model, document, false, arena);
  dispatch_step_rule(model.settings.rule,
                     [&](auto rule) { infer_proportions<decltype(rule)>(activations); });
  const float* result = activations.get_output_layer().proportions;
  if (proportions != nullptr) __builtin_memcpy(proportions, result, model.n_topics * sizeof(float));
  if (outputs == nullptr) return;
  dispatch_head(model.settings.head, [&](auto head) {
    float* scores = arena.allocate(model.n_outputs);
    dot_rows(get_coef_matrix(model), result, scores);
    head.compute_outputs(scores, model.n_outputs, model.settings.gamma);
    __builtin_memcpy(outputs, scores, model.n_outputs * sizeof(float));
  });
}

// Writes `out.loss` and `out.score_gradient`, and backpropagates the latter through the layers.
inline void compute_label_gradient(const DocumentActivations& activations,
                                   const LossOptions& options, float* log_count_gradient,
                                   Arena& arena, DocumentGradient& out) {
  const Model& model = activations.model;
  float* const scores = out.score_gradient;  // the head converts them in place
  dot_rows(get_coef_matrix(model), activations.get_output_layer().proportions, scores);
  dispatch_head(model.settings.head, [&](auto head) {
    out.loss =
        head.compute_loss_gradient(scores, model.n_outputs, model.settings.gamma, options.target);
  });
  for (Index c = 0; c < model.n_outputs; c += kLanes) {
    const Vec gradient = load(out.score_gradient + c);
    store(out.score_gradient + c,
          options.label_weight *
              (options.error_limit > 0 ? clamp(gradient, options.error_limit) : gradient));
  }
  float* theta_gradient = arena.allocate(activations.topic_width);
  combine_rows(get_coef_matrix(model), out.score_gradient, theta_gradient);
  dispatch_step_rule(model.settings.rule, [&](auto rule) {
    backpropagate_layers<decltype(rule)>(activations, theta_gradient, log_count_gradient);
  });
}

// Returns the word loss, and writes the factors of its gradient at constant theta, r and -theta, to
// the output layer.
inline float compute_word_gradient(const DocumentActivations& activations) {
  const Layer layer = activations.get_output_layer();
  compute_word_ratios(activations, layer);
  float* const negative_theta = layer.negative_gradient;  // the output layer has no g
  Vec loss{};
  for (Index i = 0; i < activations.length; i += kLanes) {
    loss += load(activations.counts + i) * log(load(layer.inverse_probabilities + i));
  }
  for (Index k = 0; k < activations.topic_width; k += kLanes) {
    store(negative_theta + k, -load(layer.proportions + k));
  }
  return reduce_sum(loss)[0];
}

inline PseudoWord make_label_pseudo_word(const Model& model, const LossOptions& options,
                                         Arena& arena) {
  if (options.target == nullptr || options.label_pseudocount <= 0) return {};
  float* topic_likelihoods = arena.allocate(model.n_topics);
  dispatch_head(model.settings.head, [&](auto head) {
    head.compute_topic_likelihoods(get_coef_matrix(model), options.target, topic_likelihoods);
  });
  for (Index k = 0; k < model.n_topics; k += kLanes) {
    store(topic_likelihoods + k, keep_first_lanes(load(topic_likelihoods + k), model.n_topics - k));
  }
  return {topic_likelihoods, options.label_pseudocount};
}

inline void compute_document_gradient(const Model& model, const Document& full_document,
                                      const LossOptions& options, float* workspace,
                                      DocumentGradient& out) {
  // Another core read these cache lines last. Prefetching them avoids a stall at the end.
  const Index rank = options.learn_words ? 1 : 2 * model.settings.n_layers;
  for (Index i = 0; i < full_document.length; i += kPadding) {
    prefetch_write(out.words + i);
    prefetch_write(out.log_weight_gradients + i);
  }
  for (Index i = 0; i < rank * full_document.length; i += kPadding)
    prefetch_write(out.word_factors + i);
  for (Index i = 0; i < rank * model.stride; i += kPadding) prefetch_write(out.topic_factors + i);

  Arena arena(workspace);
  const Document document =
      drop_words(full_document, options, out.words, arena.allocate(full_document.length));
  const DocumentActivations activations(model, document, true, arena);
  float* log_count_gradient = arena.allocate(activations.word_width);
  const float dropout_scale = 1 / (1 - options.dropout);
  for (Index i = 0; i < activations.length; i += kLanes) {
    store(activations.counts + i, load(activations.counts + i) * dropout_scale);
    store(log_count_gradient + i, Vec{});
  }
  float* loss_counts =
      options.word_mask_rate > 0 ? arena.allocate(activations.word_width) : nullptr;
  if (loss_counts != nullptr) mask_words(activations, options, loss_counts);
  const PseudoWord pseudo_word = make_label_pseudo_word(model, options, arena);
  dispatch_step_rule(model.settings.rule, [&](auto rule) {
    infer_proportions<decltype(rule)>(activations, pseudo_word, options.initial_proportions);
  });
  __builtin_memcpy(out.proportions, activations.get_output_layer().proportions,
                   activations.topic_width * sizeof(float));

  if (options.initial_proportions != nullptr) {
    __builtin_memcpy(options.initial_proportions, out.proportions,
                     activations.topic_width * sizeof(float));
  }

  // The label gradient has two factor rows per layer. The word gradient has one in total.
  Index first = 0;
  Index end = 2 * model.settings.n_layers;
  if (options.learn_words) {
    if (loss_counts != nullptr)
      __builtin_memcpy(activations.counts, loss_counts, activations.word_width * sizeof(float));
    out.loss = compute_word_gradient(activations);
    first = end++;
  } else {
    compute_label_gradient(activations, options, log_count_gradient, arena, out);
  }
  out.length = document.length;
  out.rank = rank;
  copy_rows(activations.get_word_factors(first, end), document.length, out.word_factors,
            document.length);
  copy_rows(activations.get_topic_factors(first, end), activations.topic_width, out.topic_factors,
            model.stride);
  __builtin_memcpy(out.log_weight_gradients, log_count_gradient, document.length * sizeof(float));
}

}  // namespace bplda::BPLDA_ISA
