// The tokenizer's Unicode properties and rules. They are stored in the model file, so a model's
// tokens do not depend on the Unicode version; docs/model-file.md specifies them.
#pragma once

#include <cstdint>
#include <vector>

#include "kernel/types.h"
#include "text/token_rules.h"

namespace bplda {

enum class CharacterClass : std::uint8_t {
  kBreak,      // ends a token, and no bigram spans it
  kSpace,      // ends a token
  kLetter,     // of a script that puts spaces between words, or a digit
  kMark,       // attaches to the preceding character
  kIdeograph,  // Chinese and Japanese
  kUnspaced,   // Thai and other alphabets without spaces
  kHangul,
  kSymbol,  // a token by itself, such as an emoji
};

class CharacterTables {
 public:
  static constexpr char32_t kCodePointLimit = 0x110000;
  static constexpr std::uint32_t kBlockSize = 64;

  struct Entry {
    std::uint32_t bits;
    [[nodiscard]] CharacterClass character_class() const {
      return static_cast<CharacterClass>(bits & 7U);
    }
    [[nodiscard]] std::uint32_t combining_class() const { return bits >> 3U & 255U; }
    // Zero if folding does not change the character.
    [[nodiscard]] std::uint32_t folding_offset() const { return bits >> 11U & 0x1FFFFU; }
    // Always false in the tables of format version 1.
    [[nodiscard]] bool is_digit() const { return bits >> 28U != 0; }
    [[nodiscard]] std::uint32_t digit_value() const { return ((bits >> 28U) - 1) % 10; }
  };

  // Throws std::invalid_argument unless every lookup would stay within the tables.
  CharacterTables(std::vector<std::uint16_t> blocks, std::vector<std::uint32_t> entries,
                  std::vector<std::uint32_t> foldings, std::vector<std::uint64_t> compositions,
                  TokenRules rules = {});

  [[nodiscard]] const TokenRules& rules() const { return rules_; }

  // Requires code < kCodePointLimit.
  Entry operator[](char32_t code) const {
    return {entries_[blocks_[code / kBlockSize] * kBlockSize + code % kBlockSize]};
  }

  // Returns a pointer to the length of the character's folded and decomposed form, followed by its
  // code points.
  [[nodiscard]] const std::uint32_t* get_folding(Entry entry) const {
    return foldings_.data() + entry.folding_offset();
  }

  // Returns the canonical composition of the two, or zero if there is none. Costs a binary search.
  [[nodiscard]] char32_t compose_pair(char32_t first, char32_t second) const;

 private:
  std::vector<std::uint16_t> blocks_;
  std::vector<std::uint32_t> entries_;
  std::vector<std::uint32_t> foldings_;
  std::vector<std::uint64_t> compositions_;  // sorted; 21 bits each for first, second and result
  TokenRules rules_;
};

}  // namespace bplda
