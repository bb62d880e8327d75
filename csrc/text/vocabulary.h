#pragma once

#include <memory>
#include <utility>

#include "core/source.h"
#include "text/tokenizer.h"
#include "text/word_list.h"

namespace bplda {

// One token of a document, as a column of the counts.
struct Token {
  WordId id;         // KeyTable::kMissing if the word is unknown
  bool is_adjacent;  // only spaces separate it from the previous token
};

// Maps a model's terms, words and bigrams, to its columns. Immutable, so threads may share it.
class Vocabulary {
 public:
  // With `tables`, a term that contains a space is a bigram of two other terms. Without, documents
  // are pre-tokenized and terms are matched verbatim. Throws std::invalid_argument on a duplicate
  // term. Costs O(total bytes).
  Vocabulary(WordList terms, std::shared_ptr<const CharacterTables> tables);

  // Appends `new_terms`. Shares the hash tables of `parent` while the appended terms are a small
  // fraction of all.
  Vocabulary(const Vocabulary& parent, const WordList& new_terms);

  [[nodiscard]] const WordList& terms() const { return terms_; }
  [[nodiscard]] const CharacterTables* tables() const { return tables_.get(); }

  // Returns the column of `word`, or KeyTable::kMissing. 16 bytes must be readable from its start.
  [[nodiscard]] WordId find_word_id(std::string_view word) const {
    const WordId id = find_word(shared_index_->words, terms_, word);
    return id >= 0 || !has_appended_terms() ? id : find_word(appended_index_.words, terms_, word);
  }
  void prefetch_word(std::string_view word) const {
    shared_index_->words.prefetch(make_word_key(word));
  }
  [[nodiscard]] WordId find_bigram(WordId first, WordId second) const {
    return find_bigram(make_bigram_key(first, second));
  }

  [[nodiscard]] bool has_bigrams() const { return has_bigrams_; }

  // Returns the two words of a bigram. Both are KeyTable::kMissing for any other term.
  [[nodiscard]] std::pair<WordId, WordId> get_bigram_words(WordId term) const {
    return has_bigrams_ ? bigram_words_[term] : kNotBigram;
  }

  // As `find_word_id`, for a word or a bigram.
  [[nodiscard]] WordId find_term(std::string_view term) const;

  // The result is valid until this thread next counts or reads a document. Costs O(tokens).
  [[nodiscard]] Document count_terms(const Text& text) const;
  [[nodiscard]] Document count_terms(const Token* tokens, Index n) const;

 private:
  static constexpr std::pair<WordId, WordId> kNotBigram{KeyTable::kMissing, KeyTable::kMissing};

  // The hash tables for a range of term ids.
  struct TermIndex {
    KeyTable words;
    KeyTable bigrams;
  };

  [[nodiscard]] WordId find_bigram(Key key) const {
    const WordId id = shared_index_->bigrams.find(key);
    return id >= 0 || !has_appended_terms() ? id : appended_index_.bigrams.find(key);
  }

  [[nodiscard]] bool has_appended_terms() const { return first_appended_id_ != 0; }

  void rebuild_index();
  void index_terms(WordId first_term, TermIndex& index);

  static Key make_bigram_key(WordId first, WordId second) {
    return {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(second)};
  }

  [[nodiscard]] std::uint64_t compute_filter_bit(WordId first, WordId second) const {
    const Key key = make_bigram_key(first, second);
    return (key.low << 32U | key.high) * 0x9E3779B97F4A7C15U >> (64 - log2_filter_bits_);
  }

  WordList terms_;
  std::shared_ptr<const CharacterTables> tables_;
  std::shared_ptr<const TermIndex> shared_index_;
  TermIndex appended_index_;                             // the terms from `first_appended_id_` on
  WordId first_appended_id_ = 0;                         // zero if `shared_index_` has every term
  std::vector<std::pair<WordId, WordId>> bigram_words_;  // indexed by term; empty without bigrams
  std::vector<std::uint64_t> filter_;  // Bloom filter of the bigrams, with one hash
  unsigned log2_filter_bits_ = 6;
  bool has_bigrams_ = false;
};

// Tokenizes and counts each text in `read`. `vocabulary` and `texts` must outlive it.
class TextSource final : public Source {
 public:
  TextSource(const Vocabulary& vocabulary, const Text* texts, Index size)
      : Source(size, vocabulary.terms().size()), vocabulary_(vocabulary), texts_(texts) {}

  [[nodiscard]] Document read(Index row) const override {
    return vocabulary_.count_terms(texts_[row]);
  }

 private:
  const Vocabulary& vocabulary_;
  const Text* texts_;
};

}  // namespace bplda
