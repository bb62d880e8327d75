// Random perturbations of a document during training: word dropout and word masking.
#pragma once

#include "kernel/activations.h"

namespace bplda::BPLDA_ISA {

// Returns true with `probability`, which must be in [0, 1). Uses a linear congruential generator.
class BernoulliSampler {
 public:
  BernoulliSampler(float probability, std::uint64_t seed)
      : threshold_(static_cast<std::uint32_t>(probability * 4294967296.0)), state_(seed) {}

  bool operator()() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return state_ >> 32U < threshold_;
  }

 private:
  std::uint32_t threshold_;
  std::uint64_t state_;
};

// Removes up to one count of each masked word from `activations.counts`, and writes the counts for
// the loss to `loss_counts`. These upweight the masked words, which did not influence theta.
inline void mask_words(const DocumentActivations& activations, const LossOptions& options,
                       float* loss_counts) {
  const float masked_loss_weight = (1 - options.unmasked_loss_weight) / options.word_mask_rate;
  BernoulliSampler is_masked(options.word_mask_rate, ~options.seed);
  for (Index i = 0; i < activations.word_width; ++i) {
    const float masked_count = is_masked() ? activations.counts[i] : 0;
    loss_counts[i] =
        options.unmasked_loss_weight * activations.counts[i] + masked_loss_weight * masked_count;
    activations.counts[i] -= min(masked_count, 1.0F);
  }
}

// Copies the words that remain after dropout to `words` and `counts`. If none remains, copies all.
inline Document drop_words(const Document& document, const LossOptions& options, WordId* words,
                           float* counts) {
  BernoulliSampler is_dropped(options.dropout, options.seed);
  Index n_kept = 0;
  for (Index i = 0; i < document.length; ++i) {
    words[n_kept] = document.words[i];
    counts[n_kept] = document.counts[i];
    n_kept += static_cast<Index>(!is_dropped());
  }
  if (n_kept == 0 && document.length > 0) return drop_words(document, LossOptions{}, words, counts);
  return {words, counts, n_kept};
}

}  // namespace bplda::BPLDA_ISA
