#include "core/likelihood.h"

#include <cmath>
#include <vector>

namespace bplda {
namespace {

// `a` and `b` have `stride` elements. Separate accumulators let the loop vectorize.
double compute_dot_product(const float* a, const float* b, Index stride) {
  float sums[kPadding] = {};
  for (Index k = 0; k < stride; k += kPadding) {
    for (Index j = 0; j < kPadding; ++j) sums[j] += a[k + j] * b[k + j];
  }
  for (Index half = kPadding / 2; half > 0; half /= 2) {
    for (Index j = 0; j < half; ++j) sums[j] += sums[j + half];
  }
  return sums[0];
}

}  // namespace

void compute_log_likelihoods(const Model& model, const Source& source, const double* proportions,
                             double* out, const Workers& workers) {
  const Index grain_size = source.get_grain_size(workers.n_threads);
  parallel_for(source.size(), grain_size, workers, [&](Index, Index first, Index end) {
    std::vector<float> scaled_proportions(model.stride);
    for (Index row = first; row < end; ++row) {
      for (Index k = 0; k < model.n_topics; ++k) {
        scaled_proportions[k] =
            static_cast<float>(proportions[row * model.n_topics + k]) * model.column_scale[k];
      }
      const Document document = source.read(row);
      double total = 0;
      for (Index i = 0; i < document.length; ++i) {
        const float* topic_row = model.topic_word + document.words[i] * model.stride;
        const double probability =
            compute_dot_product(topic_row, scaled_proportions.data(), model.stride);
        total += document.counts[i] * std::log(std::max(probability, 1e-30));
      }
      out[row] = total;
    }
  });
}

}  // namespace bplda
