// GloVe's weighted least squares, by AdaGrad with one accumulator per row. One per component would
// double a step's memory traffic, and need a square root per weight.
#pragma once

#include "embeddings/pair_batch.h"
#include "simd/functions.h"

namespace bplda::BPLDA_ISA {

// One side of a batch: its words, or its contexts.
struct GloveSide {
  GloveRowState* states[kPairBatchSize];
  alignas(
      64) float partner_mean_squares[kPairBatchSize];  // the mean square of the other side's row
  alignas(64) float steps[kPairBatchSize];             // multiplies the other side's row

  // Updates the biases and computes `steps`. Lanes from `size` on are unspecified.
  void compute_steps(const float* loss_gradients, Index size, float learning_rate) {
    alignas(64) float bias_squares[kPairBatchSize] = {};
    // Each lane is converted to a step in place.
    float* const bias_steps = bias_squares;
    float* const vector_squares = steps;
    for (Index i = 0; i < size; ++i) {
      const float squared_gradient = loss_gradients[i] * loss_gradients[i];
      bias_squares[i] = states[i]->bias_squared_gradients += squared_gradient;
      vector_squares[i] = states[i]->vector_squared_gradients +=
          squared_gradient * partner_mean_squares[i];
    }
    for (Index first = 0; first < kPairBatchSize; first += kLanes) {
      const Vec scaled_gradient = -learning_rate * load(loss_gradients + first);
      store(bias_steps + first, scaled_gradient / sqrt(load(bias_squares + first)));
      store(steps + first, scaled_gradient / sqrt(load(vector_squares + first)));
    }
    for (Index i = 0; i < size; ++i) states[i]->bias += bias_steps[i];
  }
};

class GloveBatchTrainer {
 public:
  GloveBatchTrainer(const VectorTables& tables, const GloveStep& step)
      : step_(step), n_components_(tables.n_components), width_(round_up_to_lanes(n_components_)) {}

  void train_batch(const Cooccurrence* entries, const PairBatch& batch, const PairBatch& next) {
    for (Index i = 0; i < batch.size; ++i) {
      const Cooccurrence& entry = entries[batch.first + i];
      words_.states[i] = step_.word_states + entry.word;
      contexts_.states[i] = step_.context_states + entry.context;
      counts_[i] = entry.count;
      bias_sums_[i] = words_.states[i]->bias + contexts_.states[i]->bias;
    }
    for (Index first = 0; first < kPairBatchSize; first += kLanes)
      compute_loss_gradients(batch, next, first);
    words_.compute_steps(loss_gradients_, batch.size, step_.learning_rate);
    contexts_.compute_steps(loss_gradients_, batch.size, step_.learning_rate);
    for (Index i = 0; i < batch.size; ++i) {
      update_rows(batch.words[i], batch.contexts[i], words_.steps[i], contexts_.steps[i]);
    }
  }

 private:
  void compute_loss_gradients(const PairBatch& batch, const PairBatch& next, Index first) {
    constexpr int kRows = 4;
    Vec partial_sums[3][kLanes];
    for (Index offset = 0; offset < kLanes; offset += kRows) {
      Vec sums[kRows][3] = {};
      for (Index column = 0; column < width_; column += kLanes) {
#pragma GCC unroll 4
        for (int i = 0; i < kRows; ++i) {
          next.prefetch_pair(first + offset + i, column);
          const Vec word = load(batch.words[first + offset + i] + column);
          const Vec context = load(batch.contexts[first + offset + i] + column);
          sums[i][0] += word * context;
          sums[i][1] += word * word;
          sums[i][2] += context * context;
        }
      }
#pragma GCC unroll 12
      for (int i = 0; i < 3 * kRows; ++i) partial_sums[i % 3][offset + i / 3] = sums[i / 3][i % 3];
    }
    const float inverse_width = 1.0F / n_components_;
    store(contexts_.partner_mean_squares + first,
          reduce_rows<kLanes>(partial_sums[1]) * inverse_width);
    store(words_.partner_mean_squares + first,
          reduce_rows<kLanes>(partial_sums[2]) * inverse_width);
    const Vec target = log(load(counts_ + first));
    const Vec weight = exp(step_.power * min(target - log_max_count_, Vec{}));
    store(loss_gradients_ + first,
          weight * (reduce_rows<kLanes>(partial_sums[0]) + load(bias_sums_ + first) - target));
  }

  void update_rows(float* word_row, float* context_row, float word_step, float context_step) const {
    for (Index column = 0, width = width_; column < width; column += kLanes) {
      const Vec word = load(word_row + column);
      const Vec context = load(context_row + column);
      store(word_row + column, word + word_step * context);
      store(context_row + column, context + context_step * word);
    }
  }

  GloveStep step_;
  Index n_components_;
  Index width_;
  Vec log_max_count_ = log(splat(step_.max_count));
  GloveSide words_ = {};
  GloveSide contexts_ = {};
  alignas(64) float counts_[kPairBatchSize] = {};
  alignas(64) float bias_sums_[kPairBatchSize] = {};
  alignas(64) float loss_gradients_[kPairBatchSize] = {};  // with respect to each pair's score
};

inline void apply_glove_step(const VectorTables& tables, const GloveStep& step,
                             const Cooccurrence* entries, Index n_entries, float* padding_row) {
  GloveBatchTrainer trainer(tables, step);
  const auto train_batch = [&](const PairBatch& batch, const PairBatch& next) {
    trainer.train_batch(entries, batch, next);
  };
  for_each_batch(tables, entries, n_entries, padding_row, train_batch);
}

}  // namespace bplda::BPLDA_ISA
