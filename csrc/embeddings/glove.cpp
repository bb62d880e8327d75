#include "embeddings/glove.h"

namespace bplda {

void train_glove(const VectorTables& tables, const GloveStep& step,
                 const std::vector<PartitionedGroup>& groups, Index n_partitions,
                 InstructionSet set, const Workers& workers) {
  constexpr Index kEntriesPerPoll = 1024 * kPairBatchSize;
  const EmbeddingSteps& steps = get_embedding_steps(set);
  run_blocks(n_partitions, workers, [&](const Block& block) {
    const Buffer<float> padding_row(tables.stride);
    for (std::size_t g = block.word_partition; g < groups.size(); g += n_partitions) {
      const Index end = groups[g].offsets[block.context_partition + 1];
      for (Index first = groups[g].offsets[block.context_partition]; first < end;
           first += kEntriesPerPoll) {
        const Index n = std::min(kEntriesPerPoll, end - first);
        steps.apply_glove_step(tables, step, groups[g].entries + first, n, padding_row.data());
        block.poll();
      }
    }
  });
}

}  // namespace bplda
