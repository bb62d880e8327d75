#include "embeddings/skip_gram.h"

#include <numeric>

#include "core/random.h"

namespace bplda {
namespace {

// Returns a stride coprime to `n_chunks`, so that it visits every chunk once. The golden ratio
// spreads any run of consecutive visits evenly over the corpus.
Index compute_golden_stride(Index n_chunks) {
  auto stride = static_cast<Index>(0.6180339887 * n_chunks);
  while (std::gcd(stride, n_chunks) != 1) ++stride;
  return stride;
}

}  // namespace

SkipGramTrainer::SkipGramTrainer(const VectorTables& tables, TokenIds tokens,
                                 const SkipGramWords& words, const SkipGramOptions& options,
                                 InstructionSet set)
    : tables_(tables),
      tokens_(tokens),
      noise_weights_(words.noise_weights),
      options_(options),
      steps_(get_embedding_steps(set)),
      n_chunks_(std::max<Index>((tokens.size + options.chunk_size - 1) / options.chunk_size, 1)),
      chunk_stride_(compute_golden_stride(n_chunks_)),
      words_(words.size),
      noise_samplers_(options.n_partitions),
      pair_buffers_(options.n_partitions, std::vector<std::vector<WordPair>>(options.n_partitions *
                                                                             options.n_partitions)),
      scratch_(options.n_partitions) {
  // Ids are in order of decreasing frequency, so assigning them in alternating direction balances
  // the partitions.
  for (Index id = 0; id < words.size; ++id) {
    const Index phase = id % (2 * options.n_partitions);
    const Index partition = std::min(phase, 2 * options.n_partitions - 1 - phase);
    words_[id] = {
        static_cast<std::uint32_t>(std::clamp(words.keep_probabilities[id], 0.0, 1.0) * UINT32_MAX),
        words.rows[id], static_cast<std::uint16_t>(partition), 0};
  }
}

void SkipGramTrainer::train_chunks(Index first, Index end, double start_rate, double stop_rate,
                                   const Workers& workers) {
  const std::uint64_t seed = generate_random(~options_.seed, first);
  partition_contexts(generate_random(seed, 0), workers);
  sample_pairs(first, end, workers);
  run_blocks(options_.n_partitions, workers, [&](const Block& block) {
    const double learning_rate =
        start_rate + (stop_rate - start_rate) * (block.stage + 0.5) / options_.n_partitions;
    const Index block_index =
        block.word_partition * options_.n_partitions + block.context_partition;
    train_block(block, static_cast<float>(learning_rate), generate_random(seed, 1 + block_index));
  });
}

void SkipGramTrainer::partition_contexts(std::uint64_t seed, const Workers& workers) {
  for (AliasSampler& noise_sampler : noise_samplers_) noise_sampler.clear();
  for (std::size_t id = 0; id < words_.size(); ++id) {
    SampledWord& word = words_[id];
    word.context_partition = reduce_to_range(generate_random(seed, id), options_.n_partitions);
    noise_samplers_[word.context_partition].add_word(word.row, noise_weights_[id]);
  }
  parallel_for(options_.n_partitions, 1, workers,
               [&](Index, Index partition, Index) { noise_samplers_[partition].build_table(); });
}

void SkipGramTrainer::sample_pairs(Index first, Index end, const Workers& workers) {
  parallel_for(options_.n_partitions, 1, workers, [&](Index thread, Index buffer_index, Index) {
    for (auto& block : pair_buffers_[buffer_index]) block.clear();
    for (Index chunk_index = first + buffer_index; chunk_index < end;
         chunk_index += options_.n_partitions) {
      const std::uint64_t seed = generate_random(options_.seed, chunk_index / n_chunks_);
      const auto shuffled_index = static_cast<__uint128_t>(chunk_index) * chunk_stride_ + seed;
      const Index start = static_cast<Index>(shuffled_index % n_chunks_) * options_.chunk_size;
      const Index stop = std::min(start + options_.chunk_size, tokens_.size);
      scratch_[thread].sampler.sample_pairs(tokens_, start, stop, words_.data(), options_.window,
                                            seed, options_.n_partitions,
                                            pair_buffers_[buffer_index].data());
      if (thread == 0 && workers.poll) workers.poll();
    }
  });
}

void SkipGramTrainer::train_block(const Block& block, float learning_rate, std::uint64_t seed) {
  constexpr Index kPairsPerPoll = 256 * kPairBatchSize;
  const AliasSampler& noise_sampler = noise_samplers_[block.context_partition];
  const auto noise_mass = static_cast<float>(noise_sampler.total_weight());
  Scratch& scratch = scratch_[block.thread];
  float* padding_row = scratch.padding_row.reserve(tables_.stride);
  std::uint64_t n_sampled = 0;
  for (const auto& buffer : pair_buffers_) {
    const auto& pairs =
        buffer[block.word_partition * options_.n_partitions + block.context_partition];
    const auto size = static_cast<Index>(pairs.size());
    for (Index first = 0; first < size; first += kPairsPerPoll) {
      const Index n = std::min(kPairsPerPoll, size - first);
      scratch.negatives.resize((n + kPairBatchSize - 1) / kPairBatchSize * options_.n_negatives);
      for (WordId& negative : scratch.negatives)
        negative = noise_sampler.sample_word(generate_random(seed, n_sampled++));
      const SkipGramStep step{pairs.data() + first,
                              n,
                              scratch.negatives.data(),
                              options_.n_negatives,
                              learning_rate,
                              options_.n_partitions * noise_mass,
                              noise_mass};
      steps_.apply_skip_gram_step(tables_, step, padding_row);
      block.poll();
    }
  }
}

}  // namespace bplda
