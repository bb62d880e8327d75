// Predicates that the patterns of numbers and of codes share.
#pragma once

#include "text/text_window.h"

namespace bplda {

constexpr Index kMinPhoneDigits = 7;
constexpr Index kMinIdDigits = 5;  // consecutive digits, with a label or an alphabetic prefix

// Whether `letters` resemble a word, as in "call5551234567", rather than part of a code.
inline bool is_word(TextWindow& window, Range letters) {
  bool has_vowel = false;
  for (Index i = letters.start; i < letters.end; ++i) {
    if (i > letters.start && window.is_uppercase(i)) return false;
    has_vowel = has_vowel || is_one_of(window[i], "aeiouy") || window[i] == kNonAsciiLetter;
  }
  return has_vowel && letters.size() >= 3;
}

inline bool is_unit(TextWindow& window, Range letters) {
  static constexpr std::string_view kUnits[] = {
      "x",   "h",   "m",   "s",   "d",   "t",   "k",   "p",   "g",   "w",   "v",   "am",
      "pm",  "st",  "nd",  "rd",  "th",  "hr",  "ms",  "mm",  "cm",  "km",  "in",  "ft",
      "mi",  "mg",  "kg",  "lb",  "oz",  "ml",  "kb",  "mb",  "gb",  "tb",  "hz",  "px",
      "hrs", "min", "sec", "lbs", "mah", "mhz", "ghz", "fps", "rpm", "dpi", "mph", "bit"};
  return window.is_listed(letters, kUnits);
}

// Whether `digits` have at most three significant digits and end in "000", as in 1250000.
inline bool is_round_number(TextWindow& window, Range digits) {
  const Index zeros = window.skip_backward(digits.end, [](char c) { return c == '0'; });
  return zeros > digits.start && zeros - digits.start <= 3 && digits.end - zeros >= 3 &&
         window[digits.start] != '0';
}

// Whether a label such as "#" or "order" precedes `start`.
inline bool follows_id_label(TextWindow& window, Index start) {
  static constexpr std::string_view kLabels[] = {
      "account", "acct",    "booking", "case",   "code",     "confirmation", "ext",        "id",
      "inv",     "invoice", "no",      "nr",     "number",   "ord",          "order",      "pin",
      "policy",  "ref",     "tel",     "ticket", "tracking", "reference",    "reservation"};
  constexpr Index kMaxGap = 3;
  Index end = start;
  for (; start - end < kMaxGap && is_one_of(window[end - 1], " :.-_#"); --end) {
    if (window[end - 1] == '#') return true;
  }
  return window.is_listed({window.skip_backward(end, is_letter), end}, kLabels);
}

}  // namespace bplda
