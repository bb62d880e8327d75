// The HTML that remains in scraped texts: character references, and line break and paragraph tags.
#pragma once

#include <algorithm>
#include <string_view>

#include "text/character_tables.h"

namespace bplda {

constexpr bool can_start_markup(char32_t code) { return code == '&' || code == '<'; }

struct Markup {
  char32_t replacement = 0;
  Index length = 0;  // in code units; zero if there is no markup
};

// Parses "&#233;" or "&#xe9;" at the start of `text`, which must be lowercase.
inline Markup parse_numeric_reference(std::string_view text) {
  const bool is_hex = text.substr(0, 3) == "&#x";
  const std::string_view digits = is_hex ? "0123456789abcdef" : "0123456789";
  const std::size_t first = is_hex ? 3 : 2;
  const std::size_t end = text.find_first_not_of(digits, first);
  if (end == first || end == std::string_view::npos || text[end] != ';') return {};
  std::uint64_t code = 0;
  for (std::size_t offset = first; offset < end; ++offset)
    code = code * digits.size() + digits.find(text[offset]);
  if (code >= CharacterTables::kCodePointLimit) return {};
  return {static_cast<char32_t>(code), static_cast<Index>(end + 1)};
}

// Returns the markup at the start of `units`, if any.
template <class Unit>
Markup read_markup(const Unit* units, Index length) {
  struct Pattern {
    std::string_view text;
    char32_t replacement;
  };
  static constexpr Pattern kPatterns[] = {
      {"<br />", '.'},     {"<br/>", '.'},      {"<br>", '.'},       {"<p>", '.'},
      {"</p>", '.'},       {"&quot;", '"'},     {"&amp;", '&'},      {"&lt;", '<'},
      {"&gt;", '>'},       {"&apos;", '\''},    {"&nbsp;", ' '},     {"&ndash;", 0x2013},
      {"&mdash;", 0x2014}, {"&lsquo;", 0x2018}, {"&rsquo;", 0x2019}, {"&ldquo;", 0x201C},
      {"&rdquo;", 0x201D}, {"&hellip;", 0x2026}};
  constexpr Index kMaxLength = 10;  // "&#x10ffff;"
  char lowercase[kMaxLength];
  for (Index i = 0; i < kMaxLength; ++i) {
    const char32_t code = i < length ? units[i] : 0;
    lowercase[i] =
        static_cast<char>(code - 'A' < 26 ? code | 0x20U : std::min<char32_t>(code, 0x7F));
  }
  const std::string_view text(lowercase, kMaxLength);
  for (const auto& [pattern, replacement] : kPatterns) {
    if (text.substr(0, pattern.size()) == pattern)
      return {replacement, static_cast<Index>(pattern.size())};
  }
  return text.substr(0, 2) == "&#" ? parse_numeric_reference(text) : Markup{};
}

}  // namespace bplda
