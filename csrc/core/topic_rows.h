// Parallel operations on a full words-by-topics array, each O(n_words * stride). Those that take
// `column_sums` write the new column sums to it; their rounding does not depend on the thread
// count.
#pragma once

#include <cstdint>

#include "core/parallel.h"

namespace bplda {

struct TopicRows {
  float* data;
  Index n_words;
  Index stride;
};

// Sets each row's first `n_topics` entries to 1 + noise * uniform(0, 1). If `masses` is not null,
// each row is then scaled to sum to masses[word].
void initialize_rows(const TopicRows& rows, Index n_topics, float noise, const float* masses,
                     std::uint64_t seed, double* column_sums, const Workers& workers);

// row = row_scales[word] * row + added_masses[word] * added_distribution
void mix_rows(const TopicRows& rows, const float* row_scales, const float* added_masses,
              const float* added_distribution, double* column_sums, const Workers& workers);

// row = scale * row + other_scales * other[word]
void interpolate_rows(const TopicRows& rows, float scale, const float* other,
                      const float* other_scales, double* column_sums, const Workers& workers);

// row += gains[word] * deltas[word], with each entry bounded below by `min_fraction` times its
// previous value. The row is then rescaled to its previous sum.
void apply_row_deltas(const TopicRows& rows, const float* deltas, const float* gains,
                      float min_fraction, double* column_sums, const Workers& workers);

// Column k becomes the old column order[k], times scales[k].
void reorder_columns(const TopicRows& rows, const std::int64_t* order, Index n_topics,
                     const float* scales, const Workers& workers);

}  // namespace bplda
