#pragma once

#include <cstdint>

#include "core/parallel.h"
#include "core/source.h"
#include "kernel/kernel.h"

namespace bplda {

// Output buffers, with one row per document. Any of them may be null.
struct Predictions {
  double* proportions = nullptr;  // n_topics wide; rows sum to one
  double* outputs = nullptr;      // n_outputs wide: probabilities, or values in the targets' units
  double* known_word_counts = nullptr;  // the sum of the document's counts
};

// A view on a fitted model. It is immutable, so any number of threads may share it.
struct Predictor {
  const Kernel* kernel = nullptr;
  Model model;
  // The results for a document with no known word.
  const double* mean_proportions = nullptr;
  const double* mean_outputs = nullptr;
  // The Gaussian head's outputs become offset + scale * output.
  const double* output_offsets = nullptr;
  const double* output_scales = nullptr;
  // If not null, n_outputs by 2: the minimum and maximum of each of those outputs.
  const double* output_bounds = nullptr;
  // If not null, stride: the prior of a document with one term. It has the weight 1 / n in the
  // prior of a document with n distinct terms, and `model.prior` has the rest.
  const float* short_prior = nullptr;

  // Returns `model` with the prior for the nonempty `document`, which it may write to `buffer`.
  [[nodiscard]] Model adapt_model(const Document& document, float* buffer) const;

  // Returns `value`, clipped to the bounds of `output` if the model has bounds.
  [[nodiscard]] double clip_output(Index output, double value) const;

  // Writes row `row` of `out`. Call it under KernelFloatMode. It allocates only when the thread's
  // workspace must grow.
  void predict_document(const Document& document, Index row, const Predictions& out) const;

  void predict_documents(const Source& source, const Workers& workers,
                         const Predictions& out) const;
};

}  // namespace bplda
