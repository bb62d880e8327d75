#include "embeddings/alias_sampler.h"

namespace bplda {

void AliasSampler::clear() {
  cells_.clear();
  weights_.clear();
  total_weight_ = 0;
}

void AliasSampler::add_word(WordId word, double weight) {
  cells_.push_back({0, {word, word}});
  weights_.push_back(weight);
  total_weight_ += weight;
}

// Fills each underfull cell from an overfull word, which may then become underfull itself.
void AliasSampler::build_table() {
  std::vector<std::size_t> underfull;
  std::vector<std::size_t> overfull;
  for (std::size_t i = 0; i < cells_.size(); ++i) {
    weights_[i] *= cells_.size() / total_weight_;
    (weights_[i] < 1 ? underfull : overfull).push_back(i);
  }
  while (!underfull.empty() && !overfull.empty()) {
    const std::size_t recipient = underfull.back();
    const std::size_t donor = overfull.back();
    underfull.pop_back();
    cells_[recipient].threshold = static_cast<std::uint32_t>(weights_[recipient] * UINT32_MAX);
    cells_[recipient].words[1] = cells_[donor].words[0];
    weights_[donor] = (weights_[donor] + weights_[recipient]) - 1;
    if (weights_[donor] < 1) {
      overfull.pop_back();
      underfull.push_back(donor);
    }
  }
}

}  // namespace bplda
