#pragma once

#include "embeddings/active_steps.h"
#include "embeddings/block_schedule.h"
#include "embeddings/cooccurrence.h"

namespace bplda {

// The result of `partition_entries` for one group of words. Group g belongs to word partition g %
// n_partitions.
struct PartitionedGroup {
  const Cooccurrence* entries;
  std::vector<Index> offsets;
};

// Trains for one epoch, in the blocks of block_schedule.h. Costs O(entries * n_components).
void train_glove(const VectorTables& tables, const GloveStep& step,
                 const std::vector<PartitionedGroup>& groups, Index n_partitions,
                 InstructionSet set, const Workers& workers);

}  // namespace bplda
