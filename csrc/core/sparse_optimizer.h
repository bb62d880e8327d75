#pragma once

#include <type_traits>

#include "core/topic_optimizer.h"

namespace bplda {

// Updates only the rows of the batch's words, so the cost of a step does not depend on n_words.
// `Update` is AdagradUpdate or OnlineEmUpdate.
template <class Update>
class SparseOptimizer final : public TopicOptimizer {
 public:
  SparseOptimizer(const TopicArrays& arrays, const Update& update)
      : TopicOptimizer(arrays), update_(update) {}

  void update_topics(const TopicStep& step) override {
    const RowUpdateTarget out{arrays().topic_word, step.ranges.range_of_word(),
                              step.ranges.get_partial_sums(0)};
    if constexpr (std::is_same_v<Update, AdagradUpdate>) {
      step.kernel.apply_adagrad_update(step.model, update_, out, step.batch);
    } else {
      step.kernel.apply_online_em_update(step.model, update_, out, step.batch);
    }
    renormalize_columns(step, 1);
  }

 private:
  Update update_;
};

}  // namespace bplda
