#include "core/contrast.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace bplda {
namespace {

// Returns (a - b) / (ln a - ln b), given the logarithms.
double compute_logarithmic_mean(double log_a, double log_b) {
  const double log_ratio = std::abs(log_a - log_b);
  return std::exp(std::max(log_a, log_b)) *
         (log_ratio > 0 ? -std::expm1(-log_ratio) / log_ratio : 1);
}

}  // namespace

std::vector<double> compute_raw_scores(const Model& model, const double* proportions) {
  std::vector<double> scores(model.n_outputs);
  for (Index c = 0; c < model.n_outputs; ++c) {
    scores[c] = std::inner_product(proportions, proportions + model.n_topics,
                                   model.coef + c * model.stride, 0.0);
  }
  return scores;
}

Contrast::Contrast(const Model& model, Index output, Index against)
    : model_(model), output_(output) {
  if (model.settings.head != Head::kSoftmax) return;
  for (Index c = 0; c < model.n_outputs; ++c) {
    if (against == kAllOthers ? c != output : c == against) alternatives_.push_back(c);
  }
}

// Returns ln(sum of exp(gamma * score)) / gamma over the alternative classes.
double Contrast::compute_alternative_score(const std::vector<double>& scores) const {
  if (alternatives_.empty()) return 0;
  const double gamma = model_.settings.gamma;
  double max_score = std::numeric_limits<double>::lowest();
  for (const Index c : alternatives_) max_score = std::max(max_score, scores[c]);
  double total = 0;
  for (const Index c : alternatives_) total += std::exp(gamma * (scores[c] - max_score));
  return max_score + std::log(total) / gamma;
}

double Contrast::compute_value(const std::vector<double>& scores) const {
  return scores[output_] - compute_alternative_score(scores);
}

// Let p and q be the softmax over the alternative classes at `from` and at `to`. Both sum to one,
// so the changes in their logarithms cancel when weighted by the logarithmic means of p and q. With
// those weights, the mean change in the alternatives' scores equals the change in their
// log-sum-exp.
std::vector<double> Contrast::compute_secant(const std::vector<double>& from,
                                             const std::vector<double>& to) const {
  const double gamma = model_.settings.gamma;
  const double alternative_from = compute_alternative_score(from);
  const double alternative_to = compute_alternative_score(to);
  std::vector<double> weights(model_.n_topics);
  double total = 0;
  for (const Index c : alternatives_) {
    const double class_weight = compute_logarithmic_mean(gamma * (from[c] - alternative_from),
                                                         gamma * (to[c] - alternative_to));
    const float* coef = model_.coef + c * model_.stride;
    for (Index k = 0; k < model_.n_topics; ++k) weights[k] += class_weight * coef[k];
    total += class_weight;
  }
  const float* output_coef = model_.coef + output_ * model_.stride;
  for (Index k = 0; k < model_.n_topics; ++k) {
    weights[k] = output_coef[k] - (total > 0 ? weights[k] / total : 0);
  }
  return weights;
}

}  // namespace bplda
