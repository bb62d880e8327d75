// Compiled once for each instruction set, with BPLDA_ISA as its name.
#include "embeddings/steps.h"

#include "embeddings/glove_step.h"
#include "embeddings/skip_gram_step.h"

namespace bplda::BPLDA_ISA {

const EmbeddingSteps kEmbeddingSteps = {apply_skip_gram_step, apply_glove_step};

}  // namespace bplda::BPLDA_ISA
