#include <cmath>
#include <map>

#include "core/sparse_rows.h"
#include "support.h"

namespace bplda {
namespace {

TEST(WordCounter, MatchesStdMapAcrossDocumentsAndVocabularies) {
  WordCounter counter;
  for (const Index n_words : {1, 64, 4096, 4097, 300'000, 65}) {
    for (const Index length : {500, 0, 3}) {
      std::map<WordId, float> expected;
      counter.reset(n_words, length);
      for (Index i = 0; i < length; ++i) {
        const auto word =
            static_cast<WordId>(i == 0 ? n_words - 1 : generate_random(length, i) % n_words);
        counter.add_word(word, 0.5);
        expected[word] += 0.5F;
      }
      EXPECT_EQ(get_entries(counter.extract_document()), Entries(expected.begin(), expected.end()));
    }
  }
}

// The lengths cover both sides of the threshold for the rank sort.
TEST(WordCounter, MatchesStdMapOnShortDocuments) {
  WordCounter counter;
  for (Index length = 0; length <= 70; ++length) {
    for (const Index n_words : {1, 2, 7, 64, 1000, 300'000}) {
      std::vector<WordId> ids(length);
      std::map<WordId, float> expected;
      for (Index i = 0; i < length; ++i) {
        const std::uint64_t random = generate_random(100 * n_words + length, i);
        const bool is_repeat = i > 0 && random % 4 == 0;
        ids[i] = is_repeat ? ids[random / 4 % i] : static_cast<WordId>(random / 4 % n_words);
        ++expected[ids[i]];
      }
      EXPECT_EQ(get_entries(counter.count_words(n_words, ids.data(), length)),
                Entries(expected.begin(), expected.end()))
          << length << " of " << n_words;
    }
  }
}

// Reads one row over a vocabulary of 10 words.
Entries read_row(const std::vector<std::int64_t>& words, const std::vector<double>& counts,
                 std::vector<std::int64_t> offsets = {}) {
  const auto n = static_cast<Index>(words.size());
  if (offsets.empty()) offsets = {0, n};
  return get_entries(SparseRows(offsets.data(), 1, words.data(), counts.data(), n, 10).read(0));
}

TEST(SparseRows, SortsWordsSumsDuplicatesAndDropsZeros) {
  const Entries expected{{2, 1}, {9, 5}};
  EXPECT_EQ(read_row({2, 9}, {1, 5}), expected);
  EXPECT_EQ(read_row({9, 2, 9}, {2, 1, 3}), expected);
  EXPECT_EQ(read_row({0, 2, 3, 9}, {0, 1, 1e-300, 5}), expected);
  EXPECT_EQ(read_row({}, {}), Entries{});
}

TEST(SparseRows, ReportsEachInvalidEntryAndStaysUsable) {
  struct InvalidEntry {
    std::int64_t word;
    double count;
    const char* message;
  };
  for (const InvalidEntry& entry :
       {InvalidEntry{10, 1, "word id 10 is outside"}, InvalidEntry{-1, 1, "word id -1"},
        InvalidEntry{(std::int64_t{1} << 32) + 5, 1, "is outside"},
        InvalidEntry{5, NAN, "column 5 is NaN"}, InvalidEntry{5, INFINITY, "infinity"},
        InvalidEntry{5, -2, "Negative"}, InvalidEntry{5, 1e13, "above the limit"}}) {
    const std::string message =
        get_error_message([&] { read_row({1, entry.word}, {1, entry.count}); });
    EXPECT_NE(message.find(entry.message), std::string::npos) << entry.message;
    EXPECT_EQ(read_row({3, 1}, {1, 1}), (Entries{{1, 1}, {3, 1}}));
  }
}

TEST(SparseRows, RejectsOutOfRangeOffsets) {
  for (const auto& offsets : std::vector<std::vector<std::int64_t>>{{-1, 1}, {1, 0}, {0, 3}}) {
    EXPECT_NE(
        get_error_message([&] { read_row({1, 2}, {1, 1}, offsets); }).find("Row 0: its offsets"),
        std::string::npos);
  }
}

}  // namespace
}  // namespace bplda
