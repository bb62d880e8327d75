#pragma once

#include "embeddings/steps.h"
#include "simd/dispatch.h"

namespace bplda {

// `set` must be supported.
const EmbeddingSteps& get_embedding_steps(InstructionSet set);

}  // namespace bplda
