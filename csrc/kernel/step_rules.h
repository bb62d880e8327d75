// Update rules from one layer's proportions to the next: theta' ~ theta * exp(s(g)).
//
// `apply_step` takes the previous layer's step size, and writes `layer.next_proportions` and
// `layer.step_size`. `compute_slope` returns s'(g).
#pragma once

#include "kernel/activations.h"

namespace bplda::BPLDA_ISA {

// Sets `layer.next_proportions` to theta * get_factor(k), normalized.
template <class Factor>
void rescale_proportions(const DocumentActivations& activations, const Layer& layer,
                         const Factor& get_factor) {
  const Index n_topics = activations.model.n_topics;
  Vec total{};
  for (Index k = 0; k < n_topics; k += kLanes) {
    const Vec value = load(layer.proportions + k) * get_factor(k);
    store(layer.next_proportions + k, value);
    total += value;
  }
  const Vec scale = 1.0F / reduce_sum(total);
  for (Index k = 0; k < n_topics; k += kLanes) {
    const Vec value = max(load(layer.next_proportions + k) * scale, splat(kMinProportion));
    store(layer.next_proportions + k, keep_first_lanes(value, n_topics - k));
  }
}

inline Vec find_max_negative_gradient(const DocumentActivations& activations, const Layer& layer) {
  const Index n_topics = activations.model.n_topics;
  Vec maximum = splat(-__builtin_inff());
  for (Index k = 0; k < n_topics; k += kLanes) {
    maximum =
        max(keep_first_lanes(load(layer.negative_gradient + k), n_topics - k, -__builtin_inff()),
            maximum);
  }
  return reduce_max(maximum);
}

// s(g) = omega ln g. Requires a nonnegative prior.
struct PowerStep {
  static void apply_step(const DocumentActivations& activations, const Layer& layer, float power) {
    *layer.step_size = power;
    const auto load_g = [&](Index k) {
      return max(load(layer.negative_gradient + k), splat(kMinProbability));
    };
    if (power == 1) return rescale_proportions(activations, layer, load_g);
    if (power == 1.5F) {
      return rescale_proportions(activations, layer,
                                 [&](Index k) { return load_g(k) * sqrt(load_g(k)); });
    }
    const Vec scale =
        1.0F / max(find_max_negative_gradient(activations, layer), splat(kMinProbability));
    rescale_proportions(activations, layer, [&](Index k) {
      const Vec relative = load_g(k) * scale;
      return power == 2 ? relative * relative : exp(power * log(relative));
    });
  }
  static Vec compute_slope(Vec negative_gradient, float power) {
    return power / max(negative_gradient, splat(kMinProbability));
  }
};

// s(g) = T g.
struct ConstantStep {
  static void apply_step(const DocumentActivations& activations, const Layer& layer,
                         float step_size) {
    *layer.step_size = step_size;
    const Vec maximum = find_max_negative_gradient(activations, layer);
    rescale_proportions(activations, layer, [&](Index k) {
      return exp(step_size * (load(layer.negative_gradient + k) - maximum));
    });
  }
  static Vec compute_slope(Vec /*descent*/, float step_size) { return splat(step_size); }
};

// Psi = KL(theta' || theta), written in terms that do not cancel.
struct KlDistance {
  static Vec compute_term(Vec theta, Vec ratio) {
    const Vec u = ratio - 1.0F;
    return theta *
           (abs(u) < 0.5F ? u * u - ratio * compute_log_gap(ratio) : ratio * log(ratio) - u);
  }
  static float compute_total(float sum) { return sum; }
};

// Psi = half the squared 1-norm of theta' - theta.
struct L1Distance {
  static Vec compute_term(Vec theta, Vec ratio) { return theta * abs(ratio - 1.0F); }
  static float compute_total(float sum) { return sum * sum / 2; }
};

// s(g) = T g, with T doubled and then halved until f(theta') <= f(theta) - g'(theta' - theta) + Psi
// / T. If no step size is accepted, theta' = theta. Each attempt costs one product with Phi.
template <class Distance>
struct LineSearch : ConstantStep {
  static constexpr int kMaxAttempts = 80;  // step sizes tried per layer
  static constexpr float kMaxStepSize = 1e6F;

  static void apply_step(const DocumentActivations& activations, const Layer& layer,
                         float previous_step_size) {
    float step_size =
        has_converged(activations, layer) ? 0 : min(2 * previous_step_size, kMaxStepSize);
    for (int attempt = 0; attempt < kMaxAttempts && step_size > 0; ++attempt, step_size /= 2) {
      ConstantStep::apply_step(activations, layer, step_size);
      if (is_step_acceptable(activations, layer, step_size)) return;
    }
    ConstantStep::apply_step(activations, layer, 0);
  }

  // max(g) - theta'g is an upper bound on f - min f. When the change in theta is below the rounding
  // error, every step size would be accepted, and the gradient through a large one explodes.
  static bool has_converged(const DocumentActivations& activations, const Layer& layer) {
    constexpr float kTolerance = 2e-6F;  // relative to theta'g
    Vec mean{};
    for (Index k = 0; k < activations.model.n_topics; k += kLanes) {
      mean += load(layer.proportions + k) * load(layer.negative_gradient + k);
    }
    return find_max_negative_gradient(activations, layer)[0] <=
           (1 + kTolerance) * reduce_sum(mean)[0];
  }

  static bool is_step_acceptable(const DocumentActivations& activations, const Layer& layer,
                                 float step_size) {
    // f(theta') - f(theta) + g'(theta' - theta) is a sum of log gaps, which is accurate in float32
    // even when it is much smaller than f.
    Vec curvature{};
    Vec distance{};
    activations.block.multiply(layer.next_proportions, activations.word_scratch);
    for (Index i = 0; i < activations.length; i += kLanes) {
      const Vec probability = max(load(activations.word_scratch + i), splat(kMinProbability));
      curvature += load(activations.counts + i) *
                   compute_log_gap(probability * load(layer.inverse_probabilities + i));
    }
    for (Index k = 0; k < activations.model.n_topics; k += kLanes) {
      const Vec theta = load(layer.proportions + k);
      const Vec ratio = keep_first_lanes(load(layer.next_proportions + k) / theta,
                                         activations.model.n_topics - k, 1);
      curvature += load(activations.model.prior + k) * compute_log_gap(ratio);
      distance += Distance::compute_term(theta, ratio);
    }
    return step_size * reduce_sum(curvature)[0] <= Distance::compute_total(reduce_sum(distance)[0]);
  }
};

// Calls `function` with an instance of the rule's class.
template <class Function>
void dispatch_step_rule(StepRule rule, const Function& function) {
  switch (rule) {
    case StepRule::kPower:
      return function(PowerStep{});
    case StepRule::kConstant:
      return function(ConstantStep{});
    case StepRule::kLineSearchKl:
      return function(LineSearch<KlDistance>{});
    case StepRule::kLineSearchL1:
      return function(LineSearch<L1Distance>{});
  }
}

}  // namespace bplda::BPLDA_ISA
