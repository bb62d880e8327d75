// The update of U.
#pragma once

#include "kernel/update_types.h"
#include "simd/matrix.h"

namespace bplda::BPLDA_ISA {

// Updates row `output` of U. `proportions` and `score_gradients` have `n_documents` rows;
// `gradient` is scratch space for one row of U. Costs O(n_documents * n_topics).
inline void update_coef(const Model& model, const CoefUpdate& update, Index output,
                        const float* proportions, const float* score_gradients, Index score_stride,
                        Index n_documents, float* gradient) {
  constexpr float kEpsilon = 1e-8F;
  combine_rows({proportions, n_documents, round_up_to_lanes(model.n_topics), model.stride},
               score_gradients + output, gradient, score_stride);
  for (Index k = 0; k < model.n_topics; k += kLanes) {
    const Index offset = output * model.stride + k;
    Vec step = update.gradient_scale * load(gradient + k);
    if (update.first_moments != nullptr) {
      const Vec first_moment = step + kAdamBeta1 * (load(update.first_moments + offset) - step);
      const Vec second_moment =
          step * step + kAdamBeta2 * (load(update.second_moments + offset) - step * step);
      store(update.first_moments + offset, first_moment);
      store(update.second_moments + offset, second_moment);
      step = first_moment * update.first_moment_correction /
             (sqrt(second_moment * update.second_moment_correction) + kEpsilon);
    }
    store(update.coef + offset, load(update.coef + offset) - update.learning_rate * step);
  }
}

}  // namespace bplda::BPLDA_ISA
