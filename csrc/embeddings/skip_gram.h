// Trains skip-gram in rounds. A round samples pairs from chunks across the corpus, sorts them into
// the blocks of block_schedule.h, and trains on each block.
//
// A block may access only its own contexts, so it samples its negatives from them. To keep the
// objective unbiased, each round assigns the contexts to the P partitions at random. Any other word
// is then in a pair's partition with probability 1/P, and its own context with probability 1. If
// the partition has noise mass q, weights of P q and q on those negatives make the expected
// gradient exactly that of sampling from the full vocabulary.
#pragma once

#include "embeddings/active_steps.h"
#include "embeddings/alias_sampler.h"
#include "embeddings/block_schedule.h"
#include "embeddings/pair_sampler.h"

namespace bplda {

// Indexed by word id. The arrays must outlive the trainer.
struct SkipGramWords {
  Index size;
  const WordId* rows;                // a permutation: each word's row in the tables
  const double* keep_probabilities;  // the probability that subsampling keeps an occurrence
  const double* noise_weights;       // positive, and summing to one
};

struct SkipGramOptions {
  Index window;
  Index n_negatives;
  Index n_partitions;
  Index chunk_size;  // in tokens
  std::uint64_t seed;
};

class SkipGramTrainer {
 public:
  SkipGramTrainer(const VectorTables& tables, TokenIds tokens, const SkipGramWords& words,
                  const SkipGramOptions& options, InstructionSet set);

  // Chunk indices continue across epochs. Each epoch has `n_chunks()` chunks, in a different order.
  [[nodiscard]] Index n_chunks() const { return n_chunks_; }

  // Trains one round on the chunks [first, end), with a learning rate that goes linearly from
  // `start_rate` to `stop_rate`. Memory is proportional to the round's number of pairs.
  void train_chunks(Index first, Index end, double start_rate, double stop_rate,
                    const Workers& workers);

 private:
  struct alignas(64) Scratch {
    PairSampler sampler;
    std::vector<WordId> negatives;
    Buffer<float> padding_row;
  };

  void partition_contexts(std::uint64_t seed, const Workers& workers);
  void sample_pairs(Index first, Index end, const Workers& workers);
  void train_block(const Block& block, float learning_rate, std::uint64_t seed);

  VectorTables tables_;
  TokenIds tokens_;
  const double* noise_weights_;
  SkipGramOptions options_;
  const EmbeddingSteps& steps_;
  Index n_chunks_;
  Index chunk_stride_;
  std::vector<SampledWord> words_;
  std::vector<AliasSampler> noise_samplers_;  // indexed by context partition
  // A round's chunks are distributed over P buffers, each with one list of pairs per block.
  std::vector<std::vector<std::vector<WordPair>>> pair_buffers_;
  std::vector<Scratch> scratch_;  // indexed by thread
};

}  // namespace bplda
