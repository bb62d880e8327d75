#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "text/key_table.h"

namespace bplda {

// A contiguous list of strings, with ids in insertion order.
class WordList {
 public:
  WordList() = default;
  // Copies `n` words. Throws std::invalid_argument unless their `n + 1` offsets span the bytes.
  WordList(const char* bytes, Index n_bytes, const std::int64_t* offsets, Index n);
  // Concatenates two lists. Throws std::length_error above 2^30 words, as `add_word` does.
  WordList(const WordList& first, const WordList& second);

  WordId add_word(std::string_view word);

  // 16 bytes are readable from the start of any word.
  std::string_view operator[](Index id) const {
    return {bytes_.data() + offsets_[id],
            static_cast<std::size_t>(offsets_[id + 1] - offsets_[id])};
  }
  [[nodiscard]] Index size() const { return static_cast<Index>(offsets_.size()) - 1; }
  [[nodiscard]] const char* bytes() const { return bytes_.data(); }
  [[nodiscard]] const std::vector<std::int64_t>& offsets() const { return offsets_; }

 private:
  Buffer<char> bytes_{16};
  std::vector<std::int64_t> offsets_{0};
};

constexpr std::size_t kMaxInlineWordBytes = 12;

Key make_long_word_key(std::string_view word);

// A word of at most kMaxInlineWordBytes is its own key. 12 bytes must be readable from its start.
inline Key make_word_key(std::string_view word) {
  if (word.size() > kMaxInlineWordBytes) return make_long_word_key(word);
  static constexpr char kOnes[2 * kMaxInlineWordBytes + 1] =
      "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF";
  const auto load_key = [](const char* bytes) {
    Key key{};
    std::memcpy(&key.low, bytes, 8);
    std::memcpy(&key.high, bytes + 8, 4);
    return key;
  };
  const Key key = load_key(word.data());
  const Key mask = load_key(kOnes + kMaxInlineWordBytes - word.size());
  return {key.low & mask.low, key.high & mask.high};
}

// Returns a predicate that tests whether an id with the same key as `word` is `word` itself.
inline auto make_word_matcher(const WordList& words, std::string_view word) {
  return
      [&words, word](WordId id) { return word.size() <= kMaxInlineWordBytes || words[id] == word; };
}

// Returns the id of `word` in a table of the keys of `words`, or KeyTable::kMissing.
inline WordId find_word(const KeyTable& table, const WordList& words, std::string_view word) {
  return table.find(make_word_key(word), make_word_matcher(words, word));
}

// A WordList without duplicates, and its hash table.
struct WordSet {
  WordList words;
  KeyTable table;

  [[nodiscard]] WordId find(std::string_view word) const { return find_word(table, words, word); }

  WordId find_or_add(std::string_view word) {
    const auto next = static_cast<WordId>(words.size());
    const WordId id =
        table.find_or_insert(make_word_key(word), next, make_word_matcher(words, word));
    return id == KeyTable::kMissing ? words.add_word(word) : id;
  }
};

}  // namespace bplda
