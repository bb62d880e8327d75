#include "core/trainer.h"

#include <cmath>
#include <numeric>

#include "core/mirror_descent_optimizer.h"
#include "core/sparse_optimizer.h"
#include "core/sparse_rows.h"
#include "support.h"

namespace bplda {
namespace {

constexpr Index kWords = 1200;
constexpr Index kTopics = 17;
constexpr Index kDocuments = 70;
constexpr Index kBatchSize = 60;  // several micro-batches on one thread; the last batch is short

enum class OptimizerType : std::uint8_t { kMirrorDescent, kAdagrad, kOnlineEm };

// Even documents contain even words and odd documents odd words. The first is empty.
Corpus make_two_class_corpus() {
  std::vector<std::int64_t> offsets{0, 0};
  std::vector<Index> words;  // not the kernel's types, so the corpus makes its own copy
  for (Index row = 1; row < kDocuments; ++row) {
    for (Index word = row % 2; word < kWords; word += 2) {
      if (generate_random(row, word) % 3 == 0) words.push_back(word);
    }
    offsets.push_back(static_cast<std::int64_t>(words.size()));
  }
  const Floats values = make_uniform_values(offsets.back(), 1);
  const std::vector<double> counts(values.begin(), values.end());
  return {
      SparseRows(offsets.data(), kDocuments, words.data(), counts.data(), offsets.back(), kWords),
      Workers{3}};
}

struct TrainingCase {
  TrainingCase(InstructionSet set, OptimizerType optimizer_type, Index n_threads) {
    std::iota(rows.begin(), rows.end(), 0);
    for (Index row = 0; row < kDocuments; ++row) targets[row] = static_cast<float>(row % 2);
    const TopicArrays arrays{weights.topic_word.data(), weights.column_sums.data(),
                             weights.column_scale.data()};
    if (optimizer_type == OptimizerType::kMirrorDescent) {
      optimizer = std::make_unique<MirrorDescentOptimizer>(
          arrays, weights.stride,
          MirrorDescentOptimizer::Settings{column_squared_gradients.data(), 0.01F, 0.01F, 1e-6F});
    } else if (optimizer_type == OptimizerType::kAdagrad) {
      optimizer = std::make_unique<SparseOptimizer<AdagradUpdate>>(
          arrays, AdagradUpdate{weights.word_weights.data(), squared_gradients.data(),
                                word_state.data(), initial_topic_word.data(), 0.001F, 0.2F, 0.1F});
    } else {
      optimizer = std::make_unique<SparseOptimizer<OnlineEmUpdate>>(
          arrays, OnlineEmUpdate{word_state.data(), word_state.data()});
    }
    Objective objective{optimizer_type == OptimizerType::kOnlineEm, targets.data(), 1,
                        label_weights.data()};
    objective.dropout = 0.1F;
    const CoefUpdate coef{weights.coef.data(), coef_first_moments.data(),
                          coef_second_moments.data(), 0.05F};
    trainer = std::make_unique<Trainer>(get_kernel(set), weights.model, corpus, objective,
                                        *optimizer, coef, kBatchSize, n_threads);
  }

  double train_epoch(std::int64_t epoch, const std::function<void()>& poll = nullptr) {
    return trainer->train_rows(rows.data(), kDocuments, 2 * epoch, 7, poll);
  }

  Corpus corpus = make_two_class_corpus();
  ModelWeights weights{{StepRule::kPower, 3, 1.5F, false, Head::kSoftmax, 1}, kWords, kTopics, 2};
  std::vector<std::int64_t> rows = std::vector<std::int64_t>(kDocuments);
  Floats targets = Floats(kDocuments);
  Floats label_weights = Floats(kDocuments, 1);
  Floats initial_topic_word = weights.topic_word;
  Floats squared_gradients = Floats(initial_topic_word.size());
  Floats word_state = Floats(kWords, 0.01F);
  std::vector<double> column_squared_gradients = std::vector<double>(weights.stride);
  Floats coef_first_moments = Floats(weights.coef.size());
  Floats coef_second_moments = coef_first_moments;
  std::unique_ptr<TopicOptimizer> optimizer;
  std::unique_ptr<Trainer> trainer;
};

class Training : public InstructionSetTest {};
INSTANTIATE_TEST_SUITE_P(All, Training, testing::ValuesIn(list_instruction_sets()),
                         Training::get_parameter_name);

TEST_P(Training, IsBitwiseEqualOnOneAndThreeThreads) {
  for (const OptimizerType optimizer_type :
       {OptimizerType::kMirrorDescent, OptimizerType::kAdagrad, OptimizerType::kOnlineEm}) {
    TrainingCase one(GetParam(), optimizer_type, 1);
    TrainingCase three(GetParam(), optimizer_type, 3);
    for (int epoch = 0; epoch < 2; ++epoch)
      EXPECT_EQ(one.train_epoch(epoch), three.train_epoch(epoch));
    EXPECT_EQ(one.weights.topic_word, three.weights.topic_word);
    EXPECT_EQ(one.weights.column_scale, three.weights.column_scale);
    EXPECT_EQ(one.weights.word_weights, three.weights.word_weights);
    EXPECT_EQ(one.weights.coef, three.weights.coef);
  }
}

TEST_P(Training, ReducesTheLossAndKeepsColumnsNormalized) {
  for (const OptimizerType optimizer_type :
       {OptimizerType::kMirrorDescent, OptimizerType::kAdagrad, OptimizerType::kOnlineEm}) {
    TrainingCase fit(GetParam(), optimizer_type, 1);
    const double initial_loss = fit.train_epoch(0);
    for (int epoch = 1; epoch < 5; ++epoch) fit.train_epoch(epoch);
    EXPECT_LT(fit.train_epoch(5), initial_loss);
    const ModelWeights& weights = fit.weights;
    for (Index k = 0; k < weights.stride; ++k) {
      double sum = 0;
      for (Index word = 0; word < kWords; ++word) {
        sum += weights.topic_word[word * weights.stride + k];
      }
      EXPECT_NEAR(sum * weights.column_scale[k], k < kTopics ? 1 : 0, 1e-5);
    }
  }
}

TEST(Trainer, StopsEveryThreadWhenThePollThrows) {
  TrainingCase fit(InstructionSet::kBaseline, OptimizerType::kAdagrad, 3);
  EXPECT_EQ(
      get_error_message([&] { fit.train_epoch(0, [] { throw std::invalid_argument("stop"); }); }),
      "stop");
}

TEST(Trainer, RejectsAnUnlabeledRowBeforeAnyStep) {
  TrainingCase fit(InstructionSet::kBaseline, OptimizerType::kAdagrad, 1);
  fit.targets.back() = NAN;
  EXPECT_EQ(get_error_message([&] { fit.train_epoch(0); }), "Row 69 of targets has no label.");
  EXPECT_EQ(fit.weights.topic_word, fit.initial_topic_word);
}

}  // namespace
}  // namespace bplda
