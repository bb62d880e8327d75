#include "embeddings/active_steps.h"

namespace bplda {

const EmbeddingSteps& get_embedding_steps([[maybe_unused]] InstructionSet set) {
#ifdef BPLDA_X86_KERNELS
  if (set == InstructionSet::kAvx512) return avx512::kEmbeddingSteps;
  if (set == InstructionSet::kAvx2) return avx2::kEmbeddingSteps;
#endif
  return baseline::kEmbeddingSteps;
}

}  // namespace bplda
