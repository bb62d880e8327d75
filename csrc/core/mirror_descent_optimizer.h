#pragma once

#include <cmath>

#include "core/topic_optimizer.h"

namespace bplda {

// The published update of Phi: stochastic mirror descent with a learning rate per column. Each step
// costs O(n_words * n_topics).
class MirrorDescentOptimizer final : public TopicOptimizer {
 public:
  struct Settings {
    double* squared_gradients;  // per topic: the sum of the squared norms of all previous gradients
    float learning_rate;        // mu_0
    float epsilon;
    float prior;  // (beta - 1) / D
  };

  MirrorDescentOptimizer(const TopicArrays& arrays, Index stride, const Settings& settings)
      : TopicOptimizer(arrays), settings_(settings), learning_rates_(stride) {}

  void update_topics(const TopicStep& step) override {
    const MirrorDescentUpdate update{arrays().topic_word,
                                     1.0F / static_cast<float>(step.n_documents), settings_.prior};
    const WordRanges& ranges = step.ranges;
    const Index first = step.team.get_slice_start(WordRanges::kRangeCount);
    const Index end = step.team.get_slice_end(WordRanges::kRangeCount);
    for (Index range = first; range < end; ++range) {
      step.kernel.accumulate_squared_gradients(step.model, update, step.batch,
                                               ranges.get_start(range), ranges.get_start(range + 1),
                                               ranges.get_partial_sums(range));
    }
    step.team.wait_at_barrier();
    if (step.team.thread_index == 0) compute_learning_rates(step);
    step.team.wait_at_barrier();
    for (Index range = first; range < end; ++range) {
      step.kernel.apply_mirror_descent_update(
          step.model, update, step.batch, ranges.get_start(range), ranges.get_start(range + 1),
          learning_rates_.data(), ranges.get_partial_sums(range));
    }
    renormalize_columns(step, 0);
  }

 private:
  void compute_learning_rates(const TopicStep& step) const {
    step.ranges.flush_partial_sums(settings_.squared_gradients);
    const auto n_summands = static_cast<double>(step.step_count * step.model.n_words);
    for (Index k = 0; k < step.model.n_topics; ++k) {
      const double rms_gradient = std::sqrt(settings_.squared_gradients[k] / n_summands);
      learning_rates_[k] =
          static_cast<float>(settings_.learning_rate / (rms_gradient + settings_.epsilon));
    }
  }

  Settings settings_;
  Buffer<float> learning_rates_;
};

}  // namespace bplda
