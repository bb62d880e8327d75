#include "text/vocabulary.h"

#include <stdexcept>

#include "core/word_counter.h"

namespace bplda {

Vocabulary::Vocabulary(WordList terms, std::shared_ptr<const CharacterTables> tables)
    : terms_(std::move(terms)), tables_(std::move(tables)) {
  rebuild_index();
}

Vocabulary::Vocabulary(const Vocabulary& parent, const WordList& new_terms)
    : terms_(parent.terms_, new_terms), tables_(parent.tables_) {
  constexpr Index kMinSharedPerAppended = 6;
  const Index n_shared =
      parent.has_appended_terms() ? parent.first_appended_id_ : parent.terms_.size();
  if (kMinSharedPerAppended * (terms_.size() - n_shared) > n_shared) {
    rebuild_index();
    return;
  }
  shared_index_ = parent.shared_index_;
  first_appended_id_ = static_cast<WordId>(n_shared);
  bigram_words_.reserve(parent.has_bigrams_ ? terms_.size() : 0);
  bigram_words_ = parent.bigram_words_;
  filter_ = parent.filter_;
  log2_filter_bits_ = parent.log2_filter_bits_;
  has_bigrams_ = parent.has_bigrams_;
  index_terms(first_appended_id_, appended_index_);
}

void Vocabulary::rebuild_index() {
  const auto index = std::make_shared<TermIndex>();
  shared_index_ = index;
  index_terms(0, *index);
}

// Adds the terms from `first_term` on to `index`. All earlier terms must be indexed already.
void Vocabulary::index_terms(WordId first_term, TermIndex& index) {
  const auto throw_term_error = [&](WordId id, const char* problem) {
    throw std::invalid_argument("Word " + std::to_string(id) + " of the vocabulary " + problem);
  };
  // One scan over all the bytes finds each bigram's id and the offset of its first space.
  std::vector<std::pair<WordId, std::size_t>> bigrams;
  const std::vector<std::int64_t>& offsets = terms_.offsets();
  const std::string_view bytes(terms_.bytes(), tables_ ? offsets.back() : 0);
  WordId term = first_term;
  for (auto offset = bytes.find(' ', offsets[term]); offset != std::string_view::npos;
       offset = bytes.find(' ', offsets[++term])) {
    while (offsets[term + 1] <= static_cast<std::int64_t>(offset)) ++term;
    bigrams.emplace_back(term, offset - offsets[term]);
  }
  index.words = KeyTable(terms_.size() - first_term - static_cast<Index>(bigrams.size()));
  auto next_bigram = bigrams.begin();
  for (WordId id = first_term; id < terms_.size(); ++id) {
    if (next_bigram != bigrams.end() && next_bigram->first == id) {
      ++next_bigram;
      continue;
    }
    constexpr WordId kPrefetchDistance = 16;
    if (id + kPrefetchDistance < terms_.size()) {
      index.words.prefetch(make_word_key(terms_[id + kPrefetchDistance]));
    }
    const std::string_view word = terms_[id];
    if ((has_appended_terms() && find_word(shared_index_->words, terms_, word) >= 0) ||
        index.words.find_or_insert(make_word_key(word), id, make_word_matcher(terms_, word)) >= 0) {
      throw_term_error(id, "is a duplicate.");
    }
  }
  // A filter that already contains bigrams keeps its size until the next `rebuild_index`.
  while (!has_bigrams_ && std::size_t{1} << log2_filter_bits_ < 16 * bigrams.size())
    ++log2_filter_bits_;
  filter_.resize(std::size_t{1} << (log2_filter_bits_ - 6));
  has_bigrams_ = has_bigrams_ || !bigrams.empty();
  if (has_bigrams_) bigram_words_.resize(terms_.size(), kNotBigram);
  index.bigrams = KeyTable(static_cast<Index>(bigrams.size()));
  for (const auto& [id, space] : bigrams) {
    const WordId first = find_word_id(terms_[id].substr(0, space));
    const WordId second = find_word_id(terms_[id].substr(space + 1));
    if (first < 0 || second < 0) throw_term_error(id, "is a bigram of words that are not in it.");
    bigram_words_[id] = {first, second};
    index.bigrams.prefetch(make_bigram_key(first, second));
  }
  for (const auto& [id, space] : bigrams) {
    const auto [first, second] = bigram_words_[id];
    const Key key = make_bigram_key(first, second);
    if ((has_appended_terms() && shared_index_->bigrams.find(key) >= 0) ||
        index.bigrams.find_or_insert(key, id, [](WordId) { return true; }) >= 0) {
      throw_term_error(id, "is a duplicate.");
    }
    const std::uint64_t bit = compute_filter_bit(first, second);
    filter_[bit / 64] |= std::uint64_t{1} << (bit % 64);
  }
}

WordId Vocabulary::find_term(std::string_view term) const {
  const std::size_t space = tables_ ? term.find(' ') : std::string_view::npos;
  if (space == std::string_view::npos) return find_word_id(term);
  return find_bigram(find_word_id(term.substr(0, space)), find_word_id(term.substr(space + 1)));
}

Document Vocabulary::count_terms(const Text& text) const {
  thread_local Buffer<Token> buffer;
  Tokenizer& tokenizer = get_thread_tokenizer();
  const Index n = tokenizer.tokenize(text, tables());
  Token* tokens = buffer.reserve(n);
  for (Index i = 0; i < n; ++i) prefetch_word(tokenizer[i]);
  for (Index i = 0; i < n; ++i) {
    tokens[i] = {find_word_id(tokenizer[i]), has_bigrams_ && tokenizer.is_adjacent_to_previous(i)};
  }
  return count_terms(tokens, n);
}

Document Vocabulary::count_terms(const Token* tokens, Index n) const {
  thread_local Buffer<WordId> id_buffer;
  WordId* ids = id_buffer.reserve(2 * n);
  Index n_ids = 0;
  const auto add_id = [&](WordId id) {
    ids[n_ids] = id;
    n_ids += static_cast<Index>(id >= 0);
  };
  for (Index i = 0; i < n; ++i) add_id(tokens[i].id);
  if (!has_bigrams_) return get_thread_word_counter().count_words(terms_.size(), ids, n_ids);

  // About half of all adjacent word pairs are not in the vocabulary. Rejecting them with the
  // branchless filter leaves hash table lookups that nearly always succeed.
  thread_local Buffer<Key> buffer;
  Key* candidates = buffer.reserve(n);
  Index n_candidates = 0;
  for (Index i = 1; i < n; ++i) {
    const std::uint64_t bit = compute_filter_bit(tokens[i - 1].id, tokens[i].id);
    candidates[n_candidates] = make_bigram_key(tokens[i - 1].id, tokens[i].id);
    n_candidates +=
        static_cast<Index>(filter_[bit / 64] >> (bit % 64) & std::uint64_t{tokens[i].is_adjacent});
  }
  for (Index i = 0; i < n_candidates; ++i) shared_index_->bigrams.prefetch(candidates[i]);
  for (Index i = 0; i < n_candidates; ++i) add_id(find_bigram(candidates[i]));
  return get_thread_word_counter().count_words(terms_.size(), ids, n_ids);
}

}  // namespace bplda
