// Non-owning views that are passed to the kernel.
//
// The paper's symbols: Phi is `topic_word` times `column_scale`, theta is `proportions`, x is a
// document's `counts`, U is `coef`, alpha - 1 is `prior`, T or omega is `step_size`, L `n_layers`.
#pragma once

#include <cstddef>
#include <cstdint>

namespace bplda {

using Index = std::ptrdiff_t;
using WordId = std::int32_t;

// Rows over topics are zero-padded to a multiple of this many floats: one cache line, and the
// widest vector.
constexpr Index kPadding = 16;

// Lower bounds on theta and on Phi theta, so that quotients stay finite.
constexpr float kMinProportion = 1e-12F;
constexpr float kMinProbability = 1e-20F;

enum class StepRule : std::uint8_t { kPower, kConstant, kLineSearchKl, kLineSearchL1 };
enum class Head : std::uint8_t { kNone, kSoftmax, kGaussian, kSigmoid };

struct InferenceSettings {
  StepRule rule = StepRule::kPower;
  Index n_layers = 1;
  float step_size = 1;
  bool log_counts = false;  // a count c is replaced by log2(1 + c)
  Head head = Head::kNone;
  float gamma = 1;
};

// Read-only weights, which any number of threads may share.
struct Model {
  InferenceSettings settings;
  Index n_words = 0;
  Index n_topics = 0;
  Index n_outputs = 0;
  Index stride = 0;                     // at least n_topics, padded
  const float* topic_word = nullptr;    // n_words by stride
  const float* column_scale = nullptr;  // stride; makes each column sum to one
  const float* word_weights = nullptr;  // n_words; each multiplies its word's count
  const float* prior = nullptr;         // stride
  const float* coef = nullptr;          // n_outputs by stride
};

// Word ids are in range and strictly increasing; counts are finite and not negative.
struct Document {
  const WordId* words = nullptr;
  const float* counts = nullptr;
  Index length = 0;
};

// The definition of one document's loss.
struct LossOptions {
  const float* target = nullptr;  // a class index, or n_outputs values; NaN where unknown
  float label_weight = 1;
  bool learn_words = false;     // use the words' negative log-likelihood, not the label loss
  float label_pseudocount = 0;  // if positive, the label enters inference with this count
  float error_limit = 0;        // if positive, the bound on each score gradient's magnitude
  float dropout = 0;            // probability that a word is dropped
  // Probability that a word is masked during inference and scored in the loss; 0 disables masking.
  float word_mask_rate = 0;
  float unmasked_loss_weight = 0;        // with masking: the loss weight that every word keeps
  float* initial_proportions = nullptr;  // if not null, the warm start; receives the result
  std::uint64_t seed = 0;
};

// Output buffers for one document. Each per-word array has capacity for all its words.
//
// The gradient with respect to Phi is stored in factored form, word_factors' * topic_factors. The
// factors are much smaller than their product, which reduces the traffic between cores.
struct DocumentGradient {
  WordId* words = nullptr;                // the words that remain after dropout
  float* word_factors = nullptr;          // rank by length; three more floats must be readable
  float* topic_factors = nullptr;         // rank by stride
  float* log_weight_gradients = nullptr;  // per word: gradient with respect to ln(weight)
  float* proportions = nullptr;           // stride
  float* score_gradient = nullptr;        // n_outputs, padded: gradient with respect to U theta
  Index length = 0;
  Index rank = 0;  // 2 * n_layers for the label loss, 1 for the word loss
  float loss = 0;  // the unweighted label loss, or the word loss -x' ln(Phi theta)
};

// A point on the path from the baseline document to the real one. Each count is scaled by
// `interpolation_weight`, and the remainder goes to a neutral word, which has the same probability
// in every topic.
struct PathPoint {
  float interpolation_weight = 1;
  float* proportions = nullptr;      // if not null, receives n_topics proportions
  const float* direction = nullptr;  // stride; if not null, `word_gradients` is filled
  float* word_gradients = nullptr;   // per word: d(direction' theta) / d(its interpolation weight)
};

// A batch's sparse gradient for a range of words, summed in document order. Each distinct word has
// a slot.
struct BatchGradient {
  std::int32_t* slot_of_word = nullptr;   // n_words; negative if the word is not in the batch
  float* topic_word = nullptr;            // n_slots by stride; zero in unused slots
  float* log_weight_gradients = nullptr;  // per slot; zero in unused slots
  float* document_counts = nullptr;       // per slot: number of documents that contain the word
  WordId* word_of_slot = nullptr;
  float* discard_row = nullptr;  // receives the writes of padding entries
  Index n_slots = 0;
};

}  // namespace bplda
