#include "core/topic_rows.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/random.h"

namespace bplda {
namespace {

template <class Transform>
void transform_rows(const TopicRows& rows, double* column_sums, const Workers& workers,
                    const Transform& transform_row) {
  constexpr Index kGrainSize = 1024;
  constexpr Index kFloatSumRows = 32;  // rows that are summed in single precision
  const Index stride = rows.stride;
  std::vector<double> chunk_sums((rows.n_words + kGrainSize - 1) / kGrainSize * stride);
  parallel_for(rows.n_words, kGrainSize, workers, [&](Index, Index first, Index end) {
    std::vector<float> float_sums(stride);
    double* chunk_sum = chunk_sums.data() + first / kGrainSize * stride;
    for (Index word = first; word < end; ++word) {
      float* row = rows.data + word * stride;
      transform_row(word, row);
      for (Index k = 0; k < stride; ++k) float_sums[k] += row[k];
      if ((word + 1) % kFloatSumRows != 0 && word + 1 != end) continue;
      for (Index k = 0; k < stride; ++k) chunk_sum[k] += float_sums[k];
      std::fill(float_sums.begin(), float_sums.end(), 0.0F);
    }
  });
  std::fill_n(column_sums, stride, 0.0);
  for (auto chunk_sum = chunk_sums.begin(); chunk_sum != chunk_sums.end(); chunk_sum += stride) {
    std::transform(column_sums, column_sums + stride, chunk_sum, column_sums, std::plus<>());
  }
}

}  // namespace

void initialize_rows(const TopicRows& rows, Index n_topics, float noise, const float* masses,
                     std::uint64_t seed, double* column_sums, const Workers& workers) {
  transform_rows(rows, column_sums, workers, [&](Index word, float* row) {
    float total = 0;
    std::uint64_t bits = 0;
    for (Index k = 0; k < n_topics; ++k, bits >>= 16U) {
      if (k % 4 == 0) bits = generate_random(seed, word * n_topics + k);
      total += row[k] = 1 + noise / 65536 * static_cast<float>(bits & 0xFFFFU);
    }
    const float scale = masses != nullptr ? masses[word] / total : 1;
    for (Index k = 0; k < n_topics; ++k) row[k] *= scale;
  });
}

void mix_rows(const TopicRows& rows, const float* row_scales, const float* added_masses,
              const float* added_distribution, double* column_sums, const Workers& workers) {
  transform_rows(rows, column_sums, workers, [&](Index word, float* row) {
    const float row_scale = row_scales[word];
    const float added_mass = added_masses[word];
    for (Index k = 0; k < rows.stride; ++k)
      row[k] = row_scale * row[k] + added_mass * added_distribution[k];
  });
}

void interpolate_rows(const TopicRows& rows, float scale, const float* other,
                      const float* other_scales, double* column_sums, const Workers& workers) {
  transform_rows(rows, column_sums, workers, [&, scale](Index word, float* row) {
    const float* source = other + word * rows.stride;
    for (Index k = 0; k < rows.stride; ++k) row[k] = scale * row[k] + other_scales[k] * source[k];
  });
}

void apply_row_deltas(const TopicRows& rows, const float* deltas, const float* gains,
                      float min_fraction, double* column_sums, const Workers& workers) {
  transform_rows(rows, column_sums, workers, [&, min_fraction](Index word, float* row) {
    const float gain = gains[word];
    if (gain == 0) return;
    const float* delta = deltas + word * rows.stride;
    const float old_sum = std::reduce(row, row + rows.stride);
    for (Index k = 0; k < rows.stride; ++k)
      row[k] += std::max(gain * delta[k], (min_fraction - 1) * row[k]);
    const float new_sum = std::reduce(row, row + rows.stride);
    const float scale = new_sum > 0 ? old_sum / new_sum : 0;
    for (Index k = 0; k < rows.stride; ++k) row[k] *= scale;
  });
}

void reorder_columns(const TopicRows& rows, const std::int64_t* order, Index n_topics,
                     const float* scales, const Workers& workers) {
  constexpr Index kGrainSize = 1024;
  parallel_for(rows.n_words, kGrainSize, workers, [&](Index, Index first, Index end) {
    std::vector<float> old_row(n_topics);
    for (Index word = first; word < end; ++word) {
      float* row = rows.data + word * rows.stride;
      std::copy_n(row, n_topics, old_row.begin());
      for (Index k = 0; k < n_topics; ++k) row[k] = old_row[order[k]] * scales[k];
    }
  });
}

}  // namespace bplda
