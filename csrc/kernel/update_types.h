// The optimizers' hyperparameters, and views on their state.
#pragma once

#include "kernel/types.h"

namespace bplda {

// The outputs of a sparse update: the words' rows, and each word range's change in the column sums.
struct RowUpdateTarget {
  float* topic_word = nullptr;
  const std::uint8_t* range_of_word = nullptr;
  float* column_sum_deltas = nullptr;
};

// AdaGrad on the rows of the batch's words; see kernel/word_update.h.
struct AdagradUpdate {
  float* word_weights = nullptr;
  float* squared_gradients = nullptr;         // shape of topic_word
  float* weight_squared_gradients = nullptr;  // shape of word_weights
  const float* initial_topic_word = nullptr;  // shape of topic_word: center of the proximal term
  float proximal_weight = 0;                  // per document that contains the word
  float learning_rate = 0;
  float weight_learning_rate = 0;
};

// Online EM on the rows of the batch's words. Both arrays are indexed by word, in units of counts.
struct OnlineEmUpdate {
  const float* retained_counts = nullptr;  // weight of the word's previous topic distribution
  const float* pseudocounts = nullptr;     // per document that contains the word
};

// The published stochastic mirror descent on Phi's columns; see kernel/column_update.h.
struct MirrorDescentUpdate {
  float* topic_word = nullptr;
  float gradient_scale = 1;  // 1 / batch size
  float prior = 0;           // (beta - 1) / D
};

// SGD on U, or Adam if the moments are not null.
struct CoefUpdate {
  float* coef = nullptr;
  float* first_moments = nullptr;   // shape of coef
  float* second_moments = nullptr;  // shape of coef
  float learning_rate = 0;
  float gradient_scale = 1;
  float first_moment_correction = 1;  // Adam's 1 / (1 - beta^t)
  float second_moment_correction = 1;
};

// Per-step decay rates of Adam's first and second moments.
constexpr float kAdamBeta1 = 0.9F;
constexpr float kAdamBeta2 = 0.99F;

}  // namespace bplda
