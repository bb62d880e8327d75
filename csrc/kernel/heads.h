// Output heads. Each transforms the scores U theta in place; they are padded to a multiple of
// kLanes.
//
// `compute_outputs` converts scores to probabilities or values. `compute_loss_gradient` converts
// them to the gradient of the loss with respect to the scores, and returns the loss.
// `compute_topic_likelihoods` writes the likelihood of `target` under each topic, and requires a U
// that assigns topics to outputs.
#pragma once

#include "kernel/types.h"
#include "simd/functions.h"
#include "simd/matrix.h"

namespace bplda::BPLDA_ISA {

// The target is one class index.
struct SoftmaxHead {
  // Returns the logarithm of the normalizing constant.
  static float compute_outputs(float* scores, Index n_outputs, float gamma) {
    Vec maximum = splat(-__builtin_inff());
    for (Index c = 0; c < n_outputs; c += kLanes) {
      maximum = max(keep_first_lanes(load(scores + c), n_outputs - c, -__builtin_inff()), maximum);
    }
    maximum = reduce_max(maximum);
    Vec total{};
    for (Index c = 0; c < n_outputs; c += kLanes) {
      const Vec exponential =
          keep_first_lanes(exp(gamma * (load(scores + c) - maximum)), n_outputs - c);
      store(scores + c, exponential);
      total += exponential;
    }
    total = reduce_sum(total);
    for (Index c = 0; c < n_outputs; c += kLanes) store(scores + c, load(scores + c) / total);
    return gamma * maximum[0] + log(total)[0];
  }

  static float compute_loss_gradient(float* scores, Index n_outputs, float gamma,
                                     const float* target) {
    const auto label = static_cast<Index>(*target);
    const float label_logit = gamma * scores[label];
    const float loss = compute_outputs(scores, n_outputs, gamma) - label_logit;
    scores[label] -= 1;
    for (Index c = 0; c < n_outputs; c += kLanes) store(scores + c, gamma * load(scores + c));
    return loss;
  }

  static void compute_topic_likelihoods(const Matrix& coef, const float* target, float* out) {
    __builtin_memcpy(out, coef.data + static_cast<Index>(*target) * coef.stride,
                     coef.width * sizeof(float));
  }
};

// The target is a value for each output.
struct GaussianHead {
  static void compute_outputs(float* /*scores*/, Index /*n*/, float /*gamma*/) {}

  static float compute_loss_gradient(float* scores, Index n_outputs, float gamma,
                                     const float* target) {
    float squared_error = 0;
    for (Index c = 0; c < n_outputs; ++c) {
      const float residual = __builtin_isnan(target[c]) ? 0 : scores[c] - target[c];
      squared_error += residual * residual;
      scores[c] = residual / gamma;
    }
    return squared_error / (2 * gamma);
  }

  // Each topic represents high or low values of its output. Targets must be standardized.
  static void compute_topic_likelihoods(const Matrix& coef, const float* target, float* out) {
    for (Index k = 0; k < coef.width; k += kLanes) {
      Vec alignment{};
      for (Index c = 0; c < coef.n_rows; ++c) {
        if (!__builtin_isnan(target[c]))
          alignment += target[c] * load(coef.data + c * coef.stride + k);
      }
      store(out + k, 0.5F + 0.5F * clamp(alignment, 1));
    }
  }
};

// The target is zero or one for each output.
struct SigmoidHead {
  static void compute_outputs(float* scores, Index n_outputs, float gamma) {
    for (Index c = 0; c < n_outputs; c += kLanes) {
      store(scores + c, 1.0F / (1.0F + exp(-gamma * load(scores + c))));
    }
  }

  static float compute_loss_gradient(float* scores, Index n_outputs, float gamma,
                                     const float* target) {
    Vec loss{};
    for (Index c = 0; c < n_outputs; c += kLanes) {
      Vec labels{};
      for (Index i = 0; i < min<Index>(kLanes, n_outputs - c); ++i) labels[i] = target[c + i];
      const Vec logit = gamma * load(scores + c);
      const Vec softplus = max(logit, Vec{}) + log(1.0F + exp(-abs(logit)));
      loss += keep_first_lanes(softplus - labels * logit, n_outputs - c);
      store(scores + c, gamma * (1.0F / (1.0F + exp(-logit)) - labels));
    }
    return reduce_sum(loss)[0];
  }

  static void compute_topic_likelihoods(const Matrix& coef, const float* target, float* out) {
    combine_rows(coef, target, out);
  }
};

// Calls `function` with an instance of the head's class, if the model has a head.
template <class Function>
void dispatch_head(Head head, const Function& function) {
  switch (head) {
    case Head::kSoftmax:
      return function(SoftmaxHead{});
    case Head::kGaussian:
      return function(GaussianHead{});
    case Head::kSigmoid:
      return function(SigmoidHead{});
    case Head::kNone:
      return;
  }
}

}  // namespace bplda::BPLDA_ISA
