#include "core/explainer.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/active_kernel.h"

namespace bplda {
namespace {

struct QuadratureNode {
  float interpolation_weight;
  double weight;
};

// Gauss-Legendre quadrature on [0, 1]. Line search is invariant to the scale of the counts, so for
// those rules the gradient is evaluated only at the document itself.
std::vector<QuadratureNode> get_quadrature_nodes(StepRule rule) {
  if (rule == StepRule::kLineSearchKl || rule == StepRule::kLineSearchL1) return {{1, 1}};
  return {{0.0694318442F, 0.1739274226},
          {0.3300094782F, 0.3260725774},
          {0.6699905218F, 0.3260725774},
          {0.9305681558F, 0.1739274226}};
}

// Makes `contributions` sum to `total`. The residual is divided proportionally among those with the
// same sign as it, which preserves signs and order. If there are none, it is divided equally.
void distribute_residual(double total, double* contributions, Index n) {
  double* const end = contributions + n;
  if (!std::isfinite(std::accumulate(contributions, end, 0.0))) std::fill(contributions, end, 0.0);
  const double residual = total - std::accumulate(contributions, end, 0.0);
  const auto get_aligned_magnitude = [&](double value) {
    return std::max(residual > 0 ? value : -value, 0.0);
  };
  double aligned_total = 0;
  for (Index i = 0; i < n; ++i) aligned_total += get_aligned_magnitude(contributions[i]);
  for (Index i = 0; i < n; ++i) {
    const double fraction = aligned_total > 0
                                ? get_aligned_magnitude(contributions[i]) / aligned_total
                                : 1 / static_cast<double>(n);
    contributions[i] += residual * fraction;
  }
}

// Returns the topic with the highest posterior probability for `term` in this document.
std::int32_t find_dominant_topic(const Model& model, WordId term, const double* proportions) {
  const float* row = model.topic_word + term * model.stride;
  std::int32_t best_topic = 0;
  double max_weight = 0;
  for (std::int32_t k = 0; k < model.n_topics; ++k) {
    const double weight = proportions[k] * row[k] * model.column_scale[k];
    if (weight > max_weight) {
      max_weight = weight;
      best_topic = k;
    }
  }
  return best_topic;
}

class Explainer {
 public:
  Explainer(const Predictor& predictor, const ExplanationRequest& request, const Explanations& out)
      : predictor_(predictor),
        model_(predictor.model),
        request_(request),
        out_(out),
        nodes_(get_quadrature_nodes(model_.settings.rule)),
        mean_scores_(compute_raw_scores(model_, predictor.mean_proportions)) {}

  void explain_document(const Document& document, Index row) const {
    double* proportions = out_.proportions + row * model_.n_topics;
    double* topic_contributions = out_.topic_contributions + row * model_.n_topics;
    std::vector<double> predictions(model_.n_outputs);
    predictor_.predict_document(document, 0, {proportions, predictions.data()});
    const Index output =
        request_.output != ExplanationRequest::kMostProbable
            ? request_.output
            : std::max_element(predictions.begin(), predictions.end()) - predictions.begin();
    out_.outputs[row] = output;
    if (document.length == 0) {
      const double score = compute_prior_score(output);
      out_.summaries[row] = {predictions[output], score, score, score};
      std::fill_n(topic_contributions, model_.n_topics, 0.0);
      return;
    }

    const bool is_gaussian = model_.settings.head == Head::kGaussian;
    const double offset = is_gaussian ? predictor_.output_offsets[output] : 0;
    const double scale = is_gaussian ? predictor_.output_scales[output] : model_.settings.gamma;
    const Contrast contrast(model_, output, request_.against);
    const std::vector<double> scores = compute_raw_scores(model_, proportions);
    const double value = contrast.compute_value(scores);

    const double score = offset + scale * value;
    const double mean_score = offset + scale * contrast.compute_value(mean_scores_);

    const double* mean_proportions = predictor_.mean_proportions;
    const double topic_scale = scale * compute_clipping_slope(output, mean_score, score);
    const std::vector<double> effects = contrast.compute_secant(mean_scores_, scores);
    const double mean_effect =
        std::inner_product(effects.begin(), effects.end(), mean_proportions, 0.0);
    for (Index k = 0; k < model_.n_topics; ++k) {
      topic_contributions[k] =
          topic_scale * (proportions[k] - mean_proportions[k]) * (effects[k] - mean_effect);
    }

    double* term_contributions = out_.term_contributions + out_.offsets[row];
    const double baseline_value =
        integrate_gradients(document, contrast, scores, term_contributions);
    distribute_residual(value - baseline_value, term_contributions, document.length);
    const double baseline_score = offset + scale * baseline_value;
    const double term_scale = scale * compute_clipping_slope(output, baseline_score, score);
    for (Index i = 0; i < document.length; ++i) {
      term_contributions[i] *= term_scale;
      out_.dominant_topics[out_.offsets[row] + i] =
          find_dominant_topic(model_, document.words[i], proportions);
    }
    out_.summaries[row] = {predictions[output], predictor_.clip_output(output, score),
                           predictor_.clip_output(output, mean_score),
                           predictor_.clip_output(output, baseline_score)};
  }

 private:
  // Returns the secant slope of `clip_output` between two scores, in [0, 1]. Contributions that sum
  // to `end - start` sum to the difference of the clipped scores when multiplied by it.
  [[nodiscard]] double compute_clipping_slope(Index output, double start, double end) const {
    if (start == end) return 1;
    return (predictor_.clip_output(output, end) - predictor_.clip_output(output, start)) /
           (end - start);
  }

  // Writes each term's integrated gradient, and returns the contrast where the path starts.
  double integrate_gradients(const Document& document, const Contrast& contrast,
                             const std::vector<double>& scores, double* term_contributions) const {
    thread_local Buffer<float> buffer;
    const Index n_result_floats = 3 * model_.stride + round_up_to_padding(document.length);
    float* baseline_theta =
        buffer.reserve(n_result_floats + compute_workspace_size(model_, document.length, true));
    float* direction = baseline_theta + model_.stride;
    float* prior = direction + model_.stride;
    float* word_gradients = prior + model_.stride;
    float* workspace = baseline_theta + n_result_floats;

    const Model model = predictor_.adapt_model(document, prior);
    predictor_.kernel->evaluate_path_point(model, document, {0, baseline_theta}, workspace);
    std::vector<double> baseline_proportions(baseline_theta, baseline_theta + model_.n_topics);
    const double total =
        std::accumulate(baseline_proportions.begin(), baseline_proportions.end(), 0.0);
    for (double& proportion : baseline_proportions) proportion /= total;
    const std::vector<double> baseline_scores =
        compute_raw_scores(model_, baseline_proportions.data());

    const std::vector<double> secant = contrast.compute_secant(baseline_scores, scores);
    for (Index k = 0; k < model_.stride; ++k) {
      direction[k] = k < model_.n_topics ? static_cast<float>(secant[k]) : 0;
    }
    std::fill_n(term_contributions, document.length, 0.0);
    for (const QuadratureNode& node : nodes_) {
      predictor_.kernel->evaluate_path_point(
          model, document, {node.interpolation_weight, nullptr, direction, word_gradients},
          workspace);
      for (Index i = 0; i < document.length; ++i)
        term_contributions[i] += node.weight * word_gradients[i];
    }
    return contrast.compute_value(baseline_scores);
  }

  // Returns the score of the prediction for a document with no known word.
  [[nodiscard]] double compute_prior_score(Index output) const {
    constexpr double kMinMeanOutput = 1e-12;
    const double* means = predictor_.mean_outputs;
    if (model_.settings.head == Head::kGaussian) return means[output];
    const bool has_single_alternative = request_.against != Contrast::kAllOthers;
    const double alternative = has_single_alternative ? means[request_.against] : 1 - means[output];
    return std::log(std::max(means[output], kMinMeanOutput) /
                    std::max(alternative, kMinMeanOutput));
  }

  const Predictor& predictor_;
  const Model& model_;
  const ExplanationRequest& request_;
  const Explanations& out_;
  std::vector<QuadratureNode> nodes_;
  std::vector<double> mean_scores_;
};

}  // namespace

void compute_explanations(const Predictor& predictor, const Corpus& corpus,
                          const ExplanationRequest& request, const Workers& workers,
                          const Explanations& out) {
  const Explainer explainer(predictor, request, out);
  parallel_for(corpus.size(), corpus.get_grain_size(workers.n_threads), workers,
               [&](Index, Index first, Index end) {
                 for (Index row = first; row < end; ++row)
                   explainer.explain_document(corpus[row], row);
               });
}

}  // namespace bplda
