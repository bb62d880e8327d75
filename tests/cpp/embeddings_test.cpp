#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <numeric>
#include <random>

#include "core/active_kernel.h"
#include "core/random.h"
#include "embeddings/glove.h"
#include "embeddings/skip_gram.h"

namespace bplda {
namespace {

using Doubles = std::vector<double>;
using PairCounts = std::map<std::pair<WordId, WordId>, double>;

// The word table followed by the context table.
struct Tables {
  Tables(Index n, Index width)
      : n_words(n), n_components(width), values(2 * n * round_up_to_padding(width)) {
    std::mt19937 random(width);
    std::uniform_real_distribution<float> uniform(-0.5, 0.5);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (static_cast<Index>(i) % stride < width) values[i] = uniform(random);
    }
  }

  VectorTables get_view() {
    return {values.data(), values.data() + n_words * stride, n_components, stride};
  }

  [[nodiscard]] double compute_score(const Doubles& parameters, Index word, Index context) const {
    const auto row = parameters.begin() + word * stride;
    return std::inner_product(row, row + stride, parameters.begin() + (n_words + context) * stride,
                              0.0);
  }

  Index n_words;
  Index n_components;
  Index stride = round_up_to_padding(n_components);
  std::vector<float> values;
};

template <class ComputeLoss>
double compute_finite_difference(Doubles& parameters, Index i, const ComputeLoss& compute_loss) {
  constexpr double kStep = 1e-5;
  const double value = parameters[i];
  parameters[i] = value + kStep;
  const double above = compute_loss();
  parameters[i] = value - kStep;
  const double below = compute_loss();
  parameters[i] = value;
  return (above - below) / (2 * kStep);
}

std::vector<WordId> make_random_tokens(Index size, WordId n_words) {
  std::vector<WordId> ids(size);
  for (Index i = 0; i < size; ++i) {
    ids[i] = static_cast<WordId>(reduce_to_range(generate_random(7, i), n_words + 1)) - 1;
  }
  return ids;
}

TEST(SkipGramStep, MatchesFiniteDifferences) {
  constexpr float kLearningRate = 4e-5F;
  constexpr Index kWords = 7;  // so that rows repeat, and negatives collide with contexts
  for (const InstructionSet set : list_instruction_sets()) {
    for (const auto& sizes : {std::pair<Index, Index>{1, 1}, {5, 3}, {19, 5}, {33, 12}}) {
      const Index n_negatives = sizes.second;
      Tables tables(kWords, sizes.first);
      std::vector<WordPair> pairs(kPairBatchSize + 3);
      std::vector<WordId> negatives(2 * n_negatives);
      std::mt19937 random(n_negatives);
      const auto sample_word = [&] { return static_cast<WordId>(random() % kWords); };
      for (WordPair& pair : pairs) pair = {sample_word(), sample_word()};
      for (WordId& negative : negatives) negative = sample_word();
      Doubles parameters(tables.values.begin(), tables.values.end());
      const auto compute_loss = [&] {
        double sum = 0;
        for (std::size_t i = 0; i < pairs.size(); ++i) {
          sum += std::log1p(
              std::exp(-tables.compute_score(parameters, pairs[i].word, pairs[i].context)));
          for (Index n = 0; n < n_negatives; ++n) {
            const WordId negative = negatives[i / kPairBatchSize * n_negatives + n];
            sum += (negative == pairs[i].context ? 0.25 : 1.5) *
                   std::log1p(std::exp(tables.compute_score(parameters, pairs[i].word, negative)));
          }
        }
        return sum;
      };
      std::vector<float> padding_row(tables.stride);
      const SkipGramStep step{pairs.data(), kPairBatchSize + 3, negatives.data(),
                              n_negatives,  kLearningRate,      1.5F,
                              0.25F};
      get_embedding_steps(set).apply_skip_gram_step(tables.get_view(), step, padding_row.data());
      for (std::size_t i = 0; i < parameters.size(); ++i) {
        const double expected = compute_finite_difference(parameters, i, compute_loss);
        ASSERT_NEAR((parameters[i] - tables.values[i]) / kLearningRate, expected,
                    0.02 + 0.01 * std::abs(expected))
            << get_instruction_set_name(set) << " width " << sizes.first << " weight " << i;
      }
      EXPECT_EQ(padding_row, std::vector<float>(tables.stride));
    }
  }
}

TEST(SkipGramStep, LimitsTheStepForABatchOfOneWordButNotForOneWindow) {
  constexpr float kLearningRate = 0.025F;
  constexpr WordId kNegative = kPairBatchSize;
  for (const InstructionSet set : list_instruction_sets()) {
    const auto measure_update = [&](Index n_pairs, float rate) {
      Tables tables(kPairBatchSize + 1, 1);
      std::vector<WordPair> pairs(n_pairs);
      for (WordId i = 0; i < n_pairs; ++i) pairs[i] = {0, i};
      std::vector<float> padding_row(tables.stride);
      const float before = tables.get_view().words[0];
      const SkipGramStep step{pairs.data(), n_pairs, &kNegative, 1, rate, 1, 1};
      get_embedding_steps(set).apply_skip_gram_step(tables.get_view(), step, padding_row.data());
      return tables.get_view().words[0] - before;
    };
    EXPECT_NEAR(measure_update(6, kLearningRate) / measure_update(6, kLearningRate / 4), 4, 0.01)
        << get_instruction_set_name(set);
    EXPECT_NEAR(measure_update(16, kLearningRate) / measure_update(16, kLearningRate / 16), 3, 0.01)
        << get_instruction_set_name(set);
  }
}

TEST(GloveStep, MatchesAdagradWithFiniteDifferences) {
  constexpr Index kWords = kPairBatchSize + 5;  // each row occurs once
  constexpr float kLearningRate = 0.1F;
  for (const InstructionSet set : list_instruction_sets()) {
    for (const Index width : {1, 19, 40}) {
      Tables tables(kWords, width);
      std::vector<Cooccurrence> entries(kWords);
      for (WordId i = 0; i < kWords; ++i) {
        entries[i] = {i, static_cast<WordId>((5 * i + 2) % kWords), 0.3F + i};
      }
      std::vector<GloveRowState> states(2 * kWords, {0.25F, 2, 3});
      Doubles parameters(tables.values.begin(), tables.values.end());
      Doubles biases(2 * kWords, 0.25);
      const auto compute_loss = [&] {
        double sum = 0;
        for (const auto& [word, context, count] : entries) {
          const double error = tables.compute_score(parameters, word, context) + biases[word] +
                               biases[kWords + context] - std::log(count);
          sum += std::pow(std::min(count / 10.0, 1.0), 0.75) * error * error / 2;
        }
        return sum;
      };
      std::vector<float> padding_row(tables.stride);
      const GloveStep step{states.data(), states.data() + kWords, kLearningRate, 10, 0.75F};
      get_embedding_steps(set).apply_glove_step(tables.get_view(), step, entries.data(), kWords,
                                                padding_row.data());
      for (Index row = 0; row < 2 * kWords; ++row) {
        const double bias = compute_finite_difference(biases, row, compute_loss);
        EXPECT_NEAR(states[row].bias, 0.25 - kLearningRate * bias / std::sqrt(2 + bias * bias),
                    1e-5);
        Doubles gradients(tables.stride);
        const Index first = row * tables.stride;
        for (Index i = 0; i < tables.stride; ++i)
          gradients[i] = compute_finite_difference(parameters, first + i, compute_loss);
        const double squares =
            3 +
            std::inner_product(gradients.begin(), gradients.end(), gradients.begin(), 0.0) / width;
        EXPECT_NEAR(states[row].vector_squared_gradients, squares, 1e-4);
        for (Index i = 0; i < tables.stride; ++i) {
          ASSERT_NEAR(tables.values[first + i],
                      parameters[first + i] - kLearningRate * gradients[i] / std::sqrt(squares),
                      1e-5);
        }
      }
    }
  }
}

TEST(AliasSampler, SamplesInProportionToTheWeights) {
  const Doubles weights{50, 1, 0.1, 20, 20, 8.9};
  AliasSampler sampler;
  for (WordId word = 0; word < 6; ++word) sampler.add_word(10 + word, weights[word]);
  sampler.build_table();
  constexpr Index kSampleCount = 200'000;
  Doubles observed(6);
  for (Index i = 0; i < kSampleCount; ++i)
    ++observed.at(sampler.sample_word(generate_random(0, i)) - 10);
  for (WordId word = 0; word < 6; ++word) {
    const double expected = kSampleCount * weights[word] / 100;
    EXPECT_NEAR(observed[word], expected, 4 * std::sqrt(expected));
  }
}

TEST(PairSampler, PairsDoNotDependOnChunkSize) {
  const std::vector<WordId> ids = make_random_tokens(500, 12);
  std::vector<SampledWord> words(12);
  for (WordId id = 0; id < 12; ++id) words[id] = {UINT32_MAX / (1 + id % 4), id, 0, 0};
  const auto count_pairs_in_chunks = [&](Index size) {
    PairSampler sampler;
    std::vector<WordPair> block;
    for (Index first = 0; first < 500; first += size) {
      const Index end = std::min<Index>(first + size, 500);
      sampler.sample_pairs({ids.data(), 500}, first, end, words.data(), 4, 9, 1, &block);
    }
    PairCounts counts;
    for (const WordPair& pair : block) ++counts[{pair.word, pair.context}];
    return counts;
  };
  const PairCounts expected = count_pairs_in_chunks(500);
  EXPECT_GT(expected.size(), 50U);
  for (const Index size : {1, 3, 64}) EXPECT_EQ(count_pairs_in_chunks(size), expected);
}

TEST(CooccurrenceCounter, ShardsAndGroupsSumToTheDirectCount) {
  const std::vector<WordId> ids = make_random_tokens(400, 9);
  PairCounts expected;
  for (Index i = 0; i < 400; ++i) {
    for (Index j = i + 1; j < std::min<Index>(i + 4, 400) && ids[i] >= 0 && ids[j] >= 0; ++j) {
      expected[{ids[i], ids[j]}] += 1.0 / (j - i);
      expected[{ids[j], ids[i]}] += 1.0 / (j - i);
    }
  }
  const CooccurrenceCounter first_shard({ids.data(), 400}, 0, 150, 9, 3);
  const CooccurrenceCounter second_shard({ids.data(), 400}, 150, 400, 9, 3);
  std::size_t n_entries = 0;
  for (Index group = 0; group < 4; ++group) {
    const auto previous_counts = first_shard.count_group(group, 4, {});
    for (const auto& entry : second_shard.count_group(
             group, 4, {{previous_counts.data(), static_cast<Index>(previous_counts.size())}})) {
      EXPECT_NEAR(entry.count, expected.at({entry.word, entry.context}), 1e-4);
      ++n_entries;
    }
  }
  EXPECT_EQ(n_entries, expected.size());
}

TEST(BlockSchedule, RunsEachPartitionInStageOrderForAnyThreadCount) {
  constexpr Index kPartitions = 8;
  for (const Index n_threads : {1, 2, 3, 20}) {
    std::vector<std::vector<Index>> stages(2 * kPartitions);
    run_blocks(kPartitions, {n_threads}, [&](const Block& block) {
      EXPECT_EQ(block.context_partition, (block.word_partition + block.stage) % kPartitions);
      stages[block.word_partition].push_back(block.stage);
      stages[kPartitions + block.context_partition].push_back(block.stage);
    });
    for (const auto& observed : stages)
      EXPECT_EQ(observed, (std::vector<Index>{0, 1, 2, 3, 4, 5, 6, 7}));
  }
}

TEST(BlockSchedule, PropagatesAnExceptionFromAnyThread) {
  for (Index partition = 0; partition < 4; ++partition) {
    const auto work = [&](const Block& block) {
      if (block.word_partition == partition && block.stage == 1) throw std::domain_error("failed");
    };
    EXPECT_THROW(run_blocks(4, {4}, work), std::domain_error);
  }
}

}  // namespace
}  // namespace bplda
