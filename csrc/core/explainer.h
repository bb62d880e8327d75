// Attributes a prediction to a document's topics, and to its terms. docs/explain.md has the
// formulas.
#pragma once

#include <cstdint>

#include "core/contrast.h"
#include "core/corpus.h"
#include "core/predictor.h"

namespace bplda {

struct ExplanationRequest {
  static constexpr Index kMostProbable = -1;

  Index output = kMostProbable;
  Index against = Contrast::kAllOthers;  // the class to compare with; softmax head only
};

// Scores are log-odds, or values in the target's units.
struct ExplanationSummary {
  double prediction;  // Predictor's result for the output
  double score;
  double baseline;       // score - the topics' contributions
  double word_baseline;  // score - the terms' contributions
};

// Output buffers.
struct Explanations {
  // Indexed by document.
  std::int64_t* outputs = nullptr;
  ExplanationSummary* summaries = nullptr;
  // Indexed by document and topic.
  double* proportions = nullptr;
  double* topic_contributions = nullptr;
  // Indexed by nonzero entry: the terms of document i start at offsets[i].
  const std::int64_t* offsets = nullptr;
  double* term_contributions = nullptr;
  std::int32_t* dominant_topics = nullptr;
};

// Requires a model with a head, and outputs in `request` that are in range. Each document costs two
// forward passes, and a forward and a backward pass per quadrature node.
void compute_explanations(const Predictor& predictor, const Corpus& corpus,
                          const ExplanationRequest& request, const Workers& workers,
                          const Explanations& out);

}  // namespace bplda
