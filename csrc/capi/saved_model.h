#pragma once

#include <optional>
#include <string_view>

#include "capi/model_file.h"
#include "core/predictor.h"
#include "text/vocabulary.h"

namespace bplda::capi {

// The parts of a model file that scoring needs, validated so that no document can cause an
// out-of-bounds access.
class SavedModel {
 public:
  // Throws InvalidModelFile.
  explicit SavedModel(const Input& input);

  [[nodiscard]] const Description& description() const { return description_; }
  [[nodiscard]] const Predictor& predictor() const { return predictor_; }
  [[nodiscard]] const Model& weights() const { return predictor_.model; }
  [[nodiscard]] const Vocabulary* vocabulary() const {
    return vocabulary_ ? &*vocabulary_ : nullptr;
  }
  [[nodiscard]] bool has_bigrams() const { return has_bigrams_; }

  // Returns a null-terminated view. Requires a vocabulary, and `id` in range.
  [[nodiscard]] std::string_view get_word(WordId id) const;

  // Writes `n` word ids in the order of Python's `top_words`: by decreasing score, then by id.
  // Costs O(n_words * log(n)), plus O(n_words * n_topics) if relevance < 1.
  void find_top_words(Index topic, double relevance, Index n, WordId* words) const;

 private:
  void read_weights();
  void read_vocabulary();

  ModelFile file_;  // owns the weights
  Description description_;
  Predictor predictor_;
  std::optional<Vocabulary> vocabulary_;
  Buffer<char> terminated_words_;
  bool has_bigrams_ = false;
};

}  // namespace bplda::capi
