#include "core/predictor.h"

#include <algorithm>

#include "core/active_kernel.h"
#include "core/buffer.h"

namespace bplda {
namespace {

// Uses four accumulators, to hide the latency of the additions.
double sum_values(const float* values, Index n) {
  double sums[4] = {};
  Index i = 0;
  for (; i + 4 <= n; i += 4) {
    for (Index j = 0; j < 4; ++j) sums[j] += values[i + j];
  }
  for (; i < n; ++i) sums[0] += values[i];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

void write_normalized(const float* values, Index n, double* out) {
  const double total = sum_values(values, n);
  for (Index i = 0; i < n; ++i) out[i] = values[i] / total;
}

}  // namespace

Model Predictor::adapt_model(const Document& document, float* buffer) const {
  Model adapted = model;
  if (short_prior == nullptr) return adapted;
  const float weight = 1 / static_cast<float>(document.length);
  for (Index k = 0; k < model.stride; ++k)
    buffer[k] = weight * short_prior[k] + (1 - weight) * model.prior[k];
  adapted.prior = buffer;
  return adapted;
}

double Predictor::clip_output(Index output, double value) const {
  if (output_bounds == nullptr || model.settings.head != Head::kGaussian) return value;
  return std::min(std::max(value, output_bounds[2 * output]), output_bounds[2 * output + 1]);
}

void Predictor::predict_document(const Document& document, Index row,
                                 const Predictions& out) const {
  double* proportions = out.proportions ? out.proportions + row * model.n_topics : nullptr;
  double* outputs = out.outputs ? out.outputs + row * model.n_outputs : nullptr;
  if (out.known_word_counts)
    out.known_word_counts[row] = sum_values(document.counts, document.length);
  if (document.length == 0) {
    if (proportions) std::copy_n(mean_proportions, model.n_topics, proportions);
    if (outputs) std::copy_n(mean_outputs, model.n_outputs, outputs);
    return;
  }
  if (!proportions && !outputs) return;

  thread_local Buffer<float> buffer;
  const Index n_results = 2 * model.stride + round_up_to_padding(model.n_outputs);
  float* kernel_proportions =
      buffer.reserve(n_results + compute_workspace_size(model, document.length, false));
  float* prior = kernel_proportions + model.stride;
  float* kernel_outputs = prior + model.stride;
  kernel->predict_document(adapt_model(document, prior), document, kernel_proportions + n_results,
                           proportions ? kernel_proportions : nullptr,
                           outputs ? kernel_outputs : nullptr);
  if (proportions) write_normalized(kernel_proportions, model.n_topics, proportions);
  if (!outputs) return;
  if (model.settings.head == Head::kSoftmax)
    return write_normalized(kernel_outputs, model.n_outputs, outputs);
  for (Index c = 0; c < model.n_outputs; ++c) {
    outputs[c] = clip_output(c, output_offsets[c] + output_scales[c] * kernel_outputs[c]);
  }
}

}  // namespace bplda
