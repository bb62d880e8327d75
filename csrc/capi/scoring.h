#pragma once

#include "capi/saved_model.h"

namespace bplda::capi {

// The boundaries of a caller's documents: row i is the elements [offsets[i], offsets[i + 1]).
struct RowOffsets {
  const std::int64_t* offsets;
  Index size;
};

// Both validate all their arguments and throw std::invalid_argument. `input_type` is
// BPLDA_INPUT_TEXT or BPLDA_INPUT_TOKENS.
void score_strings(const SavedModel& model, bplda_input input_type, const char* bytes,
                   const RowOffsets& rows, const bplda_results& results);
void score_counts(const SavedModel& model, const WordId* words, const float* counts,
                  const RowOffsets& rows, const bplda_results& results);

}  // namespace bplda::capi
