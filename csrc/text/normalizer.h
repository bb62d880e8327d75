#pragma once

#include <type_traits>
#include <vector>

#include "core/buffer.h"
#include "text/character_tables.h"
#include "text/identifier_scanner.h"
#include "text/text.h"

namespace bplda {

// The two bytes that separate tokens in normalized text. A bigram can span only kSpaceByte.
constexpr char kBreakByte = 0;
constexpr char kSpaceByte = 1;

// Converts a text to its tokens in UTF-8, case-folded and in normalization form NFKC, with
// separators between them. Unspaced scripts become overlapping n-grams, and identifiers become
// type tokens if the tables' rules say so. Not thread-safe.
//
// If `Traced`, it also records each token's span in the text.
template <bool Traced>
class BasicNormalizer {
 public:
  static constexpr Index kTailPadding = 64;  // kBreakByte after the end, for vector loads

  // If `tables` is null, only re-encodes the text, whose bytes 0 and 1 then separate its tokens.
  // Throws std::invalid_argument if text.length > kMaxTextLength. Costs O(text.length).
  void normalize(const Text& text, const CharacterTables* tables);

  [[nodiscard]] const char* data() const { return bytes_.data(); }
  [[nodiscard]] Index size() const { return size_; }

  // Returns the span in the text of the token at output bytes [first, end). Requires `Traced`.
  [[nodiscard]] Span get_source_span(Index first, Index end) const {
    return {origins_[first].start, origins_[end - 1].end};
  }

 private:
  struct Untraced {};
  using Origin = std::conditional_t<Traced, Span, Untraced>;

  struct Character : Origin {
    char32_t code;
    CharacterTables::Entry entry;
  };

  template <class Unit, class IsUtf8>
  void normalize_units(const Unit* units, IsUtf8, Index offset, Index length);
  void write_type_token(const Identifier& identifier);
  template <class Unit>
  void add_ascii(const Unit* units, Index first, Index end);
  void add_folded(char32_t code, Origin origin);
  void add_character(Character character);
  void flush_run();
  void compose_run();
  Index encode_run();
  void write_ngrams(Index n_clusters, Index min_length, Index max_length);
  void write_token(Index first, Index end);
  char* reserve_output(Index n) { return bytes_.extend(size_, size_ + n) + size_; }
  static Origin make_origin(Index start, Index end);
  static void extend_origin(Origin& origin, Origin other);
  void record_origin(Index first, Index n, Origin origin);

  const CharacterTables* tables_ = nullptr;
  IdentifierScanner scanner_;
  Buffer<char> bytes_;
  Index size_ = 0;
  std::vector<Character> run_;  // characters of one class, with their marks
  Buffer<char> encoded_;
  Buffer<Index> cluster_offsets_;  // in `encoded_`, of each character with its marks
  CharacterClass run_class_ = CharacterClass::kBreak;
  bool needs_composition_ = false;
  std::vector<Span> origins_;  // per output byte of a token
  std::vector<Span> cluster_origins_;
};

using Normalizer = BasicNormalizer<false>;

}  // namespace bplda
