// Seeded models and documents. Every array has exactly the size that the core requires, so that
// AddressSanitizer detects any out-of-bounds access.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

#include "core/active_kernel.h"
#include "core/random.h"

namespace bplda {

using Floats = std::vector<float>;

// Returns values in (0, 1].
inline Floats make_uniform_values(Index size, std::uint64_t seed) {
  Floats values(size);
  for (Index i = 0; i < size; ++i) {
    values[i] = static_cast<float>(generate_random(seed, i) % 1024 + 1) / 1024;
  }
  return values;
}

class InstructionSetTest : public testing::TestWithParam<InstructionSet> {
 public:
  static std::string get_parameter_name(const testing::TestParamInfo<InstructionSet>& info) {
    return get_instruction_set_name(info.param);
  }
};

struct ModelWeights {
  ModelWeights(const InferenceSettings& settings, Index n_words, Index n_topics, Index n_outputs)
      : stride(round_up_to_padding(n_topics)),
        topic_word(make_padded_rows(n_words, n_topics, 1)),
        column_sums(stride),
        column_scale(stride),
        word_weights(n_words, 1),
        prior(make_padded_rows(1, n_topics, 2)),
        coef(make_padded_rows(n_outputs, n_topics, 3)),
        model{settings,
              n_words,
              n_topics,
              n_outputs,
              stride,
              topic_word.data(),
              column_scale.data(),
              word_weights.data(),
              prior.data(),
              coef.data()} {
    for (Index i = 0; i < n_words * stride; ++i) column_sums[i % stride] += topic_word[i];
    for (Index k = 0; k < n_topics; ++k) column_scale[k] = static_cast<float>(1 / column_sums[k]);
  }
  ModelWeights(const ModelWeights&) = delete;
  ModelWeights& operator=(const ModelWeights&) = delete;

  static Floats make_padded_rows(Index n_rows, Index n_topics, std::uint64_t seed) {
    const Index width = round_up_to_padding(n_topics);
    Floats values = make_uniform_values(n_rows * width, seed);
    for (Index i = 0; i < n_rows * width; ++i) {
      if (i % width >= n_topics) values[i] = 0;
    }
    return values;
  }

  Index stride;
  Floats topic_word;
  std::vector<double> column_sums;
  Floats column_scale;
  Floats word_weights;
  Floats prior;
  Floats coef;
  Model model;
};

// Returns the message of the std::invalid_argument that `action` throws, or "" if it does not
// throw.
template <class Action>
std::string get_error_message(const Action& action) {
  try {
    action();
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "";
}

using Entries = std::vector<std::pair<WordId, float>>;

inline Entries get_entries(const Document& document) {
  Entries entries;
  entries.reserve(document.length);
  for (Index i = 0; i < document.length; ++i) {
    entries.emplace_back(document.words[i], document.counts[i]);
  }
  return entries;
}

}  // namespace bplda
