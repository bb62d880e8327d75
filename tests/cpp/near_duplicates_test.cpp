#include "core/near_duplicates.h"

#include <array>

#include "core/sparse_rows.h"
#include "support.h"

namespace bplda {
namespace {

// Rows 0, 2 and 4 differ in one word of ten. Row 1 is unrelated, row 3 is empty, and the equal rows
// 5 and 6 share too little weight.
class NearDuplicates : public testing::Test {
 protected:
  NearDuplicates() {
    for (const auto& [first, end] :
         {std::pair{0, 10}, {20, 30}, {1, 10}, {0, 0}, {0, 9}, {40, 42}, {40, 42}}) {
      for (WordId word = first; word < end; ++word) words_.push_back(word);
      offsets_.push_back(static_cast<std::int64_t>(words_.size()));
    }
    counts_.assign(words_.size(), 1);
  }

  [[nodiscard]] Corpus make_corpus() const {
    const auto n_entries = static_cast<Index>(words_.size());
    return {SparseRows(offsets_.data(), 7, words_.data(), counts_.data(), n_entries, 50),
            Workers{1}};
  }

  Floats word_weights_ = Floats(50, 1);
  DuplicateRule rule_{word_weights_.data(), 5, 0.7};
  std::vector<std::int64_t> offsets_{0};
  std::vector<WordId> words_;
  Floats counts_;
};

TEST_F(NearDuplicates, GroupsMapToTheirFirstRow) {
  std::vector<std::int64_t> groups(7);
  group_near_duplicates(make_corpus(), rule_, groups.data(), Workers{2});
  EXPECT_EQ(groups, (std::vector<std::int64_t>{0, 1, 0, 3, 0, 5, 6}));
}

TEST_F(NearDuplicates, MatchesOnlyTheDuplicatesOfReferences) {
  const Corpus corpus = make_corpus();
  const std::array<std::int64_t, 3> rows{0, 3, 5};
  std::array<bool, 7> is_match{};
  match_near_duplicates(corpus, Corpus(corpus, rows.data(), 3), rule_, is_match.data(), Workers{2});
  EXPECT_EQ(is_match, (std::array{true, false, true, false, true, false, false}));
}

}  // namespace
}  // namespace bplda
