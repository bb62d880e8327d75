// Separate from predictor.cpp, so that libbplda does not depend on OpenMP.
#include "core/predictor.h"

namespace bplda {

void Predictor::predict_documents(const Source& source, const Workers& workers,
                                  const Predictions& out) const {
  parallel_for(source.size(), source.get_grain_size(workers.n_threads), workers,
               [&](Index, Index first, Index end) {
                 for (Index row = first; row < end; ++row)
                   predict_document(source.read(row), row, out);
               });
}

}  // namespace bplda
