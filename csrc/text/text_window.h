// A lazily decoded view of part of a text, in the small alphabet that identifier patterns match.
#pragma once

#include <string_view>

#include "core/buffer.h"
#include "text/character_tables.h"
#include "text/text.h"

namespace bplda {

// A symbol is a lowercase ASCII character or one of these. Any script's digit is its ASCII digit,
// any space is ' ', any dash is '-' and any currency sign is '$'.
constexpr char kOtherSymbol = 0;         // also every index outside the window
constexpr char kNonAsciiLetter = 'L';    // of a script that puts spaces between words
constexpr char kUnspacedLetter = 'U';    // Chinese, Japanese, Korean, Thai and similar
constexpr char kUnspacedCurrency = 'C';  // such a letter that follows an amount of money

constexpr bool is_digit(char32_t c) { return c - '0' < 10; }
constexpr bool is_ascii_letter(char32_t c) { return (c | 0x20U) - 'a' < 26; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || c == kNonAsciiLetter; }
constexpr bool is_alphanumeric(char c) { return is_letter(c) || is_digit(c); }
constexpr bool is_unspaced(char c) { return c == kUnspacedLetter || c == kUnspacedCurrency; }
constexpr bool is_one_of(char c, std::string_view symbols) {
  for (const char symbol : symbols) {
    if (c == symbol) return true;
  }
  return false;
}

// Symbols [start, end) of a window.
struct Range {
  Index start = 0;
  Index end = 0;
  [[nodiscard]] Index size() const { return end - start; }
};

// One symbol per visible character. Markup is decoded as in the normalizer.
class TextWindow {
 public:
  static constexpr char kInvisible = 1;

  // Returns the symbol of a character that is not ASCII, or kInvisible.
  static char to_symbol(char32_t code, const CharacterTables& tables);

  // Symbol 0 becomes the character at unit `start`. The arguments must outlive the window's use.
  void reset(const Text& text, const CharacterTables& tables, Index start);

  char operator[](Index i) { return is_decoded(i) ? cells_[i].symbol : decode_until(i); }
  bool is_uppercase(Index i) { return (*this)[i] != kOtherSymbol && cells_[i].is_uppercase; }
  bool contains(Index i) {
    (*this)[i];
    return is_decoded(i);
  }

  // Returns the offset in the text of symbol `i`, or the text's length after the last symbol.
  Index get_offset(Index i) { return contains(i) ? cells_[i].offset : text_.length; }

  bool has_prefix(Index start, std::string_view prefix) {
    for (const char symbol : prefix) {
      if ((*this)[start++] != symbol) return false;
    }
    return true;
  }

  // Whether `range` equals one of `words`.
  template <std::size_t N>
  bool is_listed(Range range, const std::string_view (&words)[N]) {
    if (range.size() == 0) return false;
    for (const std::string_view word : words) {
      if (static_cast<Index>(word.size()) == range.size() && has_prefix(range.start, word))
        return true;
    }
    return false;
  }

  // Return the end of the run of matching symbols from `start`, and the start of that before `end`.
  template <class Predicate>
  Index skip_forward(Index start, Predicate matches) {
    while (matches((*this)[start])) ++start;
    return start;
  }
  template <class Predicate>
  Index skip_backward(Index end, Predicate matches) {
    while (matches((*this)[end - 1])) --end;
    return end;
  }

 private:
  struct Cell {
    std::int32_t offset;
    char symbol;
    bool is_uppercase;
  };

  [[nodiscard]] bool is_decoded(Index i) const {
    return static_cast<std::size_t>(i) < static_cast<std::size_t>(size_);
  }
  char decode_until(Index i);
  template <class Unit, class IsUtf8>
  void decode_units(const Unit* units, IsUtf8, Index i);

  Text text_;
  const CharacterTables* tables_ = nullptr;
  Index next_offset_ = 0;
  Buffer<Cell> cells_;
  Index size_ = 0;
};

}  // namespace bplda
