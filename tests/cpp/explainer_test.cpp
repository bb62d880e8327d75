// tests/python compares the values with the formulas. This test checks memory accesses.
#include "core/explainer.h"

#include <numeric>

#include "core/sparse_rows.h"
#include "support.h"

namespace bplda {
namespace {

TEST(Explanations, ContributionsSumToTheScore) {
  constexpr Index kWords = 40;
  constexpr Index kTopics = 17;
  constexpr Index kRows = 4;
  const std::vector<std::int64_t> offsets{0, 1, 1, 18, kWords};
  std::vector<WordId> words(kWords);
  std::iota(words.begin(), words.end(), 0);
  const Floats counts = make_uniform_values(kWords, 4);
  const SparseRows<WordId, float> rows(offsets.data(), kRows, words.data(), counts.data(), kWords,
                                       kWords);
  const Corpus corpus(rows, {});
  const std::vector<double> mean_proportions(kTopics, 1.0 / kTopics);
  const std::vector<double> thirds(3, 1.0 / 3);

  for (const Head head : {Head::kSoftmax, Head::kGaussian, Head::kSigmoid}) {
    const ModelWeights weights({StepRule::kPower, 2, 1.5F, true, head, 2}, kWords, kTopics, 3);
    const Predictor predictor{&get_kernel(get_default_instruction_set()),
                              weights.model,
                              mean_proportions.data(),
                              thirds.data(),
                              thirds.data(),
                              thirds.data()};
    std::vector<std::int64_t> outputs(kRows);
    std::vector<ExplanationSummary> summaries(kRows);
    std::vector<double> proportions(kRows * kTopics);
    std::vector<double> topic_contributions(kRows * kTopics);
    std::vector<double> term_contributions(kWords);
    std::vector<std::int32_t> topics(kWords);
    compute_explanations(
        predictor, corpus, {}, {2},
        {outputs.data(), summaries.data(), proportions.data(), topic_contributions.data(),
         offsets.data(), term_contributions.data(), topics.data()});
    for (Index row = 0; row < kRows; ++row) {
      const ExplanationSummary& summary = summaries[row];
      const double* row_contributions = &topic_contributions[row * kTopics];
      EXPECT_NEAR(std::accumulate(row_contributions, row_contributions + kTopics, summary.baseline),
                  summary.score, 1e-12);
      EXPECT_NEAR(
          std::accumulate(term_contributions.data() + offsets[row],
                          term_contributions.data() + offsets[row + 1], summary.word_baseline),
          summary.score, 1e-12);
    }
  }
}

}  // namespace
}  // namespace bplda
