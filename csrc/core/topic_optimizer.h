#pragma once

#include "core/word_ranges.h"
#include "kernel/kernel.h"

namespace bplda {

// One thread's input to an update, after it has summed its words' gradient for the batch.
struct TopicStep {
  const Kernel& kernel;
  const Model& model;
  const ThreadTeam& team;
  const WordRanges& ranges;
  const BatchGradient& batch;  // for this thread's word ranges
  Index n_documents;
  std::int64_t step_count;  // including this step
};

// Phi during training: unnormalized rows, with their column sums and the reciprocals of these.
struct TopicArrays {
  float* topic_word;
  double* column_sums;
  float* column_scale;
};

class TopicOptimizer {
 public:
  explicit TopicOptimizer(const TopicArrays& arrays) : arrays_(arrays) {}
  virtual ~TopicOptimizer() = default;

  // Every thread of the team must call it. It must release the slots of `step.batch`.
  virtual void update_topics(const TopicStep& step) = 0;

 protected:
  [[nodiscard]] const TopicArrays& arrays() const { return arrays_; }

  // Waits at the barrier, then sets the column sums to `retained_fraction` times their value plus
  // the ranges' partial sums.
  void renormalize_columns(const TopicStep& step, double retained_fraction) const {
    step.team.wait_at_barrier();
    if (step.team.thread_index != 0) return;
    for (Index k = 0; k < step.model.n_topics; ++k) arrays_.column_sums[k] *= retained_fraction;
    step.ranges.flush_partial_sums(arrays_.column_sums);
    for (Index k = 0; k < step.model.n_topics; ++k) {
      arrays_.column_scale[k] =
          static_cast<float>(1 / std::max<double>(arrays_.column_sums[k], 1e-30));
    }
  }

 private:
  TopicArrays arrays_;
};

}  // namespace bplda
