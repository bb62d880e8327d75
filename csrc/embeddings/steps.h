// The gradient steps of word vectors. There is one table per instruction set.
//
// They do not allocate, throw or start threads. Call them under KernelFloatMode.
#pragma once

#include "kernel/types.h"

namespace bplda {

// The number of pairs per update, which is the same on every instruction set.
constexpr Index kPairBatchSize = 16;

// Two tables with a row for each word. Rows are padded with zeros to `stride`, a multiple of
// kPadding.
struct VectorTables {
  float* words;
  float* contexts;
  Index n_components;
  Index stride;
};

// A row of each table.
struct WordPair {
  WordId word;
  WordId context;
};

// Minimizes -ln s(w.c) - sum over negatives n of weight * ln s(-w.n), where s is the sigmoid.
struct SkipGramStep {
  const WordPair* pairs;
  Index n_pairs;
  const WordId* negatives;  // `n_negatives` rows of `contexts` for each batch, which shares them
  Index n_negatives;
  float learning_rate;
  float negative_weight;
  float collision_weight;  // of a negative that is the pair's own context
};

struct Cooccurrence {
  WordId word;
  WordId context;
  float count;
};

// GloVe's state for one row: its bias, and AdaGrad's sums of squared gradients.
struct GloveRowState {
  float bias;
  float bias_squared_gradients;
  float vector_squared_gradients;  // the mean over the row's components
};

// Minimizes min(1, count / max_count)^power * (w.c + both biases - ln count)^2 / 2.
struct GloveStep {
  GloveRowState* word_states;
  GloveRowState* context_states;
  float learning_rate;
  float max_count;
  float power;
};

// `padding_row` is a row of zeros that only this thread uses. It pads the last batch.
struct EmbeddingSteps {
  void (*apply_skip_gram_step)(const VectorTables&, const SkipGramStep&, float* padding_row);
  void (*apply_glove_step)(const VectorTables&, const GloveStep&, const Cooccurrence* entries,
                           Index n_entries, float* padding_row);
};

namespace baseline {
extern const EmbeddingSteps kEmbeddingSteps;
}
namespace avx2 {
extern const EmbeddingSteps kEmbeddingSteps;
}
namespace avx512 {
extern const EmbeddingSteps kEmbeddingSteps;
}

}  // namespace bplda
