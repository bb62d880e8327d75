#include "text/bigram_attribution.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace bplda {

void attribute_bigrams(const Vocabulary* vocabulary, const Document& document,
                       const double* contributions, std::int32_t* owner_indices) {
  std::iota(owner_indices, owner_indices + document.length, 0);
  if (vocabulary == nullptr) return;
  const auto find_index = [&](WordId word) {
    const WordId* const end = document.words + document.length;
    const WordId* const found = std::lower_bound(document.words, end, word);
    return static_cast<std::int32_t>(found != end && *found == word ? found - document.words : -1);
  };
  struct Bigram {
    Index index;
    std::int32_t first, second;
  };
  std::vector<Bigram> bigrams;
  std::vector<double> deletion_effects(contributions, contributions + document.length);
  for (Index i = 0; i < document.length; ++i) {
    const auto [first, second] = vocabulary->get_bigram_words(document.words[i]);
    if (first < 0) continue;
    const Bigram bigram{i, find_index(first), find_index(second)};
    if (bigram.first < 0 || bigram.second < 0) continue;
    bigrams.push_back(bigram);
    deletion_effects[bigram.first] += contributions[i];
    if (bigram.second != bigram.first) deletion_effects[bigram.second] += contributions[i];
  }
  for (const auto& [index, first, second] : bigrams) {
    owner_indices[index] =
        (deletion_effects[first] > deletion_effects[second]) == (contributions[index] > 0) ? first
                                                                                           : second;
  }
}

}  // namespace bplda
