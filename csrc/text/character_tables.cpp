#include "text/character_tables.h"

#include <algorithm>

#include "core/errors.h"

namespace bplda {
namespace {

constexpr std::uint64_t kCodeMask = (1U << 21U) - 1;
constexpr std::uint32_t kMaxFoldingLength = 32;

// Composes Hangul syllables arithmetically, as in section 3.12 of the Unicode Standard.
char32_t compose_hangul(char32_t first, char32_t second) {
  constexpr char32_t kSyllable = 0xAC00, kLead = 0x1100, kVowel = 0x1161, kTail = 0x11A7;
  constexpr char32_t kLeads = 19, kVowels = 21, kTails = 28;
  if (first - kLead < kLeads && second - kVowel < kVowels) {
    return kSyllable + ((first - kLead) * kVowels + second - kVowel) * kTails;
  }
  const bool has_no_tail =
      first - kSyllable < kLeads * kVowels * kTails && (first - kSyllable) % kTails == 0;
  return has_no_tail && second - (kTail + 1) < kTails - 1 ? first + second - kTail : 0;
}

}  // namespace

CharacterTables::CharacterTables(std::vector<std::uint16_t> blocks,
                                 std::vector<std::uint32_t> entries,
                                 std::vector<std::uint32_t> foldings,
                                 std::vector<std::uint64_t> compositions, TokenRules rules)
    : blocks_(std::move(blocks)),
      entries_(std::move(entries)),
      foldings_(std::move(foldings)),
      compositions_(std::move(compositions)),
      rules_(rules) {
  const auto is_folding_valid = [&](std::uint32_t bits) {
    const std::size_t offset = Entry{bits}.folding_offset();
    return offset == 0 || (offset < foldings_.size() && foldings_[offset] <= kMaxFoldingLength &&
                           offset + foldings_[offset] < foldings_.size());
  };
  const auto check_table = [](bool is_valid, const char* name) {
    check_argument(is_valid, "the character table ", name, " is inconsistent");
  };
  const auto is_code_point = [](std::uint64_t code) { return code < kCodePointLimit; };
  const auto has_valid_result = [&](std::uint64_t bits) { return is_code_point(bits & kCodeMask); };
  check_table(blocks_.size() == kCodePointLimit / kBlockSize &&
                  *std::max_element(blocks_.begin(), blocks_.end()) < entries_.size() / kBlockSize,
              "blocks");
  check_table(std::all_of(entries_.begin(), entries_.end(), is_folding_valid), "entries");
  check_table(std::all_of(foldings_.begin(), foldings_.end(), is_code_point), "foldings");
  check_table(std::is_sorted(compositions_.begin(), compositions_.end()) &&
                  std::all_of(compositions_.begin(), compositions_.end(), has_valid_result),
              "compositions");
}

char32_t CharacterTables::compose_pair(char32_t first, char32_t second) const {
  if (const char32_t syllable = compose_hangul(first, second)) return syllable;
  const std::uint64_t key = std::uint64_t{first} << 21U | second;
  const auto found = std::lower_bound(compositions_.begin(), compositions_.end(), key << 21U);
  return found != compositions_.end() && *found >> 21U == key ? *found & kCodeMask : 0;
}

}  // namespace bplda
