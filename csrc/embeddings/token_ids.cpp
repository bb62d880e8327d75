#include "embeddings/token_ids.h"

#include "core/errors.h"

namespace bplda {

std::vector<std::vector<WordId>> encode_texts(const Vocabulary& vocabulary, const Text* texts,
                                              Index n_texts, const Workers& workers) {
  const Index grain_size = std::clamp<Index>(n_texts / (8 * workers.n_threads), 1, 256);
  std::vector<std::vector<WordId>> chunks((n_texts + grain_size - 1) / grain_size);
  parallel_for(n_texts, grain_size, workers, [&](Index thread, Index first, Index end) {
    Tokenizer& tokenizer = get_thread_tokenizer();
    std::vector<WordId> ids;
    for (Index row = first; row < end; ++row) {
      const Index n = tokenizer.tokenize(texts[row], vocabulary.tables());
      const std::size_t start = ids.size();
      for (Index i = 0; i < n; ++i) {
        if (const WordId id = vocabulary.find_word_id(tokenizer[i]); id >= 0) ids.push_back(id);
      }
      ids.push_back(kDocumentEnd);
      if (ids.size() < start + 3) ids.resize(start);
      if (thread == 0 && workers.poll) workers.poll();
    }
    chunks[first / grain_size] = std::move(ids);
  });
  return chunks;
}

void check_token_ids(TokenIds tokens, Index first, Index end, Index n_words,
                     const Workers& workers) {
  constexpr Index kGrainSize = 1 << 20;
  first = std::max<Index>(first, 0);
  const WordId* ids = tokens.ids + first;
  parallel_for(
      std::min(end, tokens.size) - first, kGrainSize, workers, [&](Index, Index a, Index b) {
        const auto is_valid = [&](WordId id) { return id >= kDocumentEnd && id < n_words; };
        if (const WordId* invalid = std::find_if_not(ids + a, ids + b, is_valid);
            invalid != ids + b) {
          throw_invalid_argument("token id ", *invalid, " is outside the vocabulary of ", n_words,
                                 " words");
        }
      });
}

}  // namespace bplda
