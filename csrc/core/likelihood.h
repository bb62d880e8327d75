#pragma once

#include "core/parallel.h"
#include "core/source.h"

namespace bplda {

// Writes x' ln(Phi theta) for each document, given its row of `proportions`. Counts are not
// weighted or transformed. Word probabilities are clamped to at least 1e-30. Costs O(nonzero
// entries * n_topics).
void compute_log_likelihoods(const Model& model, const Source& source, const double* proportions,
                             double* out, const Workers& workers);

}  // namespace bplda
