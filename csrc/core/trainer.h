// Algorithm 2's mini-batch step: documents in parallel, then words in parallel.
#pragma once

#include <atomic>
#include <vector>

#include "core/topic_optimizer.h"

namespace bplda {

// The loss on a corpus; see LossOptions. Arrays have one row per document.
struct Objective {
  bool learn_words = false;        // fit the words' likelihood, not the labels
  const float* targets = nullptr;  // a row of NaN is unlabeled, and has only a word loss
  Index target_width = 0;
  const float* label_weights = nullptr;
  float label_pseudocount = 0;  // for a label weight of 1
  float error_limit = 0;
  float dropout = 0;
  float* initial_proportions = nullptr;  // if not null, warm starts that persist between epochs
  float word_mask_rate = 0;
  float unmasked_loss_weight = 0;
};

// Owns only scratch space, of O(n_words * n_topics): the caller owns the weights and the optimizer
// state. Results do not depend on the thread count.
class Trainer {
 public:
  Trainer(const Kernel& kernel, const Model& model, const Corpus& corpus,
          const Objective& objective, TopicOptimizer& optimizer, const CoefUpdate& coef,
          Index batch_size, Index n_threads);

  // Takes one step per `batch_size` documents of `rows[0..n_rows)`, which must be in range. Dropout
  // depends only on `seed` and the row. Returns the weighted sum of the documents' losses, each
  // evaluated before its own step. An exception from `poll` propagates, and the trainer must not be
  // used afterwards.
  double train_rows(const std::int64_t* rows, Index n_rows, std::int64_t n_completed_steps,
                    std::uint64_t seed, const std::function<void()>& poll = nullptr);

 private:
  // Documents whose gradients are in memory at once. A batch of long documents has several.
  struct MicroBatch {
    Index first;
    Index end;
    bool ends_batch;
  };

  void plan_micro_batches(const std::int64_t* rows, Index n_rows);
  void compute_gradients(const ThreadTeam& team, const MicroBatch& micro_batch,
                         const std::int64_t* rows, std::uint64_t seed);
  [[nodiscard]] const float* get_target(Index row) const;
  void prefetch_documents(const std::int64_t* rows, Index n_remaining) const;
  void add_gradients(const ThreadTeam& team, const MicroBatch& micro_batch,
                     BatchGradient& batch) const;
  void add_losses(const MicroBatch& micro_batch, const std::int64_t* rows, double& loss) const;
  void update_coef(const ThreadTeam& team, Index n_documents, std::int64_t step) const;
  [[nodiscard]] BatchGradient create_batch_gradient(const ThreadTeam& team);
  [[nodiscard]] LossOptions make_loss_options(Index row, std::uint64_t seed) const;

  const Kernel& kernel_;
  Model model_;
  const Corpus& corpus_;
  Objective objective_;
  TopicOptimizer& optimizer_;
  CoefUpdate coef_;
  Index batch_size_;
  Index n_threads_;
  Index rank_;
  WordRanges ranges_;

  std::vector<MicroBatch> micro_batches_;
  std::vector<Index> entry_offsets_;  // of each document within its micro-batch
  std::vector<Buffer<float>> workspaces_;
  alignas(64) std::atomic<Index> next_document_{0};

  // Indexed by document of the batch.
  alignas(64) std::vector<DocumentGradient> gradients_;
  Buffer<float> proportions_;
  Buffer<float> score_gradients_;

  // Indexed by nonzero entry of the micro-batch.
  Buffer<WordId> entry_words_;
  Buffer<float> word_factors_;
  Buffer<float> topic_factors_;  // indexed by document of the micro-batch
  Buffer<float> entry_weight_gradients_;

  // Indexed by word or by slot. A thread's slots start at the id of its first word.
  Buffer<std::int32_t> slot_of_word_;
  Buffer<WordId> word_of_slot_;
  Buffer<float> slot_rows_;
  Buffer<float> slot_weight_gradients_;
  Buffer<float> slot_document_counts_;
};

}  // namespace bplda
