#include "text/identifier_scanner.h"

#include <algorithm>
#include <cstring>
#include <utility>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace bplda {
namespace {

// No lower code point outside ASCII is a decimal digit or a form of '@', '.' or '/'.
constexpr char32_t kMinNonAsciiTrigger = 0x660;

template <class Unit, bool Utf8>
constexpr char32_t kMinNonAsciiUnit =
    Utf8 ? 0xC0U | kMinNonAsciiTrigger >> 6U : kMinNonAsciiTrigger;

// Whether `c`, followed by `next`, can be a trigger. They are both units or both vectors of units.
template <class Unit, bool Utf8, class T>
auto is_candidate(T c, T next) {
  const auto is_ascii_candidate = (static_cast<T>(c - Unit{'0'}) <= Unit{'<' - '0'}) |
                                  (c == Unit{'@'}) | ((c == Unit{'.'}) & (next >= Unit{'A'}));
  if constexpr (sizeof(Unit) == 1 && !Utf8) {
    return is_ascii_candidate;
  } else {
    return is_ascii_candidate | (c >= static_cast<Unit>(kMinNonAsciiUnit<Unit, Utf8>));
  }
}

// Returns the offset of the first candidate from `offset` on, or `length`.
template <class Unit, bool Utf8>
Index find_candidate(const Unit* units, Index offset, Index length) {
  using Units [[gnu::vector_size(16)]] = Unit;
  constexpr Index kChunkSize = 16 / sizeof(Unit);
  // Returns the index of the first candidate among kChunkSize units, ignoring the first
  // `n_skipped`.
  const auto search_chunk = [](Units chunk, Units next, Index n_skipped) -> Index {
    const auto matches = is_candidate<Unit, Utf8>(chunk, next);
#if defined(__SSE2__)
    const unsigned bits =
        static_cast<unsigned>(_mm_movemask_epi8(reinterpret_cast<__m128i>(matches))) >>
        (n_skipped * sizeof(Unit));
    return bits == 0 ? kChunkSize : n_skipped + __builtin_ctz(bits) / Index{sizeof(Unit)};
#else
    std::uint64_t halves[2];
    std::memcpy(halves, &matches, sizeof halves);
    if ((halves[0] | halves[1]) == 0) return kChunkSize;
    while (n_skipped < kChunkSize && matches[n_skipped] == 0) ++n_skipped;
    return n_skipped;
#endif
  };
  const auto search_at = [&](Index first, Index n_skipped) {
    Units chunk, next;
    std::memcpy(&chunk, units + first, sizeof chunk);
    std::memcpy(&next, units + first + 1, sizeof next);
    return search_chunk(chunk, next, n_skipped);
  };
  const Index last_chunk = length - 1 - kChunkSize;
  for (; offset <= last_chunk; offset += kChunkSize) {
    if (const Index i = search_at(offset, 0); i < kChunkSize) return offset + i;
  }
  if (last_chunk >= 0 && offset < length - 1)
    offset = last_chunk + search_at(last_chunk, offset - last_chunk);
  for (; offset < length; ++offset) {
    const Unit next = offset + 1 < length ? units[offset + 1] : 0;
    if (is_candidate<Unit, Utf8>(units[offset], next)) break;
  }
  return offset;
}

// Reads units at any offset: those outside the text are spaces.
template <class Unit>
struct PaddedUnits {
  const Unit* units;
  Index length;

  char32_t operator[](Index i) const {
    return static_cast<std::size_t>(i) < static_cast<std::size_t>(length) ? units[i] : ' ';
  }
  [[nodiscard]] bool has_symbol(Index i, std::string_view symbols) const {
    return (*this)[i] < 0x80 && is_one_of(static_cast<char>((*this)[i]), symbols);
  }
  [[nodiscard]] bool has_letter(Index i, char lowercase) const {
    return ((*this)[i] | 0x20U) == static_cast<char32_t>(lowercase);
  }
};

// Whether the period at `dot` can be in an address that has no other trigger.
template <class Unit>
bool is_host_dot(PaddedUnits<Unit> text, Index dot) {
  const auto is_label = [](char32_t c) { return is_ascii_letter(c) || c == '-' || c >= 0x80; };
  if (text.has_letter(dot - 1, 'w') && text.has_letter(dot - 2, 'w')) return true;
  Index end = dot + 1;
  while (is_label(text[end])) ++end;
  if (text.has_symbol(end, "/?#([") && text[end + 1] > ' ') return true;
  Index start = dot;
  while (is_label(text[start - 1])) --start;
  return text.has_symbol(start - 1, ")]");
}

// Returns the end of a common short number at `start`, such as "2", "1990s," or "10/10", which the
// patterns would reject. Returns `start` for anything else.
template <class Unit>
Index skip_short_number(PaddedUnits<Unit> text, Index start) {
  constexpr Index kMaxDigits = 4;
  const Index before = start - 1 - static_cast<Index>(text.has_symbol(start - 1, "($"));
  if (text[before] > ' ' || (text[start] == '1' && text.has_letter(start + 1, 'z'))) return start;
  Index end = start;
  Index n_digits = 0;
  for (; text[end] - ',' <= ':' - ','; ++end) {  // digits and ",-./:"
    n_digits += static_cast<Index>(is_digit(text[end]));
    if (n_digits > kMaxDigits || end - start > 2 * kMaxDigits) return start;
  }
  if (n_digits == kMaxDigits &&
      (text[before - 1] == '*' || text.has_letter(before - 1, 'x') || text[before - 1] >= 0x80)) {
    return start;
  }
  const Index suffix = end;
  while (end - suffix < 3 && (text[end] - 'a' < 26 || text[end] == '\'')) ++end;
  while (text.has_symbol(end, ".,!?)%\"")) ++end;
  const bool is_last =
      text[end] <= ' ' && (end + 1 >= text.length || is_ascii_letter(text[end + 1]));
  return is_last || text[end] == '<' ? end : start;
}

// Returns `offset` if the ASCII candidate there is a trigger, and otherwise where to resume.
template <class Unit>
Index skip_ascii_candidate(PaddedUnits<Unit> text, Index offset) {
  const auto starts_token = [&](std::string_view token) {
    return text.has_letter(offset + 1, token[1]) && text.has_letter(offset + 2, token[2]);
  };
  const auto skip_unless = [&](bool is_trigger) { return is_trigger ? offset : offset + 1; };
  switch (text[offset]) {
    case ':':
      return skip_unless(text[offset + 1] == '/');
    case ';':
      return offset + 1;
    case '<':
      return skip_unless(std::any_of(std::begin(kTypeTokens), std::end(kTypeTokens), starts_token));
    case '@':
      return skip_unless(text[offset - 1] > ' ');
    case '.':
      return skip_unless(is_host_dot(text, offset));
    default:
      return skip_short_number(text, offset);
  }
}

// Whether `unit` is part of a character that needs no table lookup: one below kMinNonAsciiTrigger,
// or in U+3000-9FFF or U+B000-DFFF, which hold most of Chinese, Japanese and Korean.
template <bool Utf8>
bool is_plain_non_ascii(char32_t unit) {
  if constexpr (Utf8) return unit - 0x80 < 0xD9 - 0x80 || (unit - 0xE3 < 11 && unit != 0xEA);
  return unit - 0x80 < kMinNonAsciiTrigger - 0x80 || unit - 0x3000 < 0x7000 ||
         unit - 0xB000 < 0x3000;
}

// As `skip_ascii_candidate`, for a candidate that is not ASCII.
template <class Unit, bool Utf8>
Index skip_non_ascii_candidate(const Unit* units, Index length, Index offset,
                               const CharacterTables& tables) {
  for (;;) {
    while (offset < length && (is_plain_non_ascii<Utf8>(units[offset]) || units[offset] == ' '))
      ++offset;
    if (offset == length || units[offset] < 0x80) return offset;
    Index next = offset;
    const char32_t code = read_character<Unit, Utf8>(units, length, next);
    const CharacterTables::Entry entry = tables[code];
    if (entry.is_digit()) return offset;
    if (entry.folding_offset() != 0 && code >= kMinNonAsciiTrigger) {
      const char symbol = TextWindow::to_symbol(code, tables);
      if (is_digit(symbol) || is_one_of(symbol, "@./")) return offset;
    }
    offset = next;
  }
}

// Returns the start, no earlier than `limit`, of the hyphenated word that contains symbol `i`.
Index find_code_start(TextWindow& window, Index i, Index limit) {
  for (;; --i) {
    while (i > limit && is_alphanumeric(window[i - 1])) --i;
    if (i - 2 < limit || !is_one_of(window[i - 1], "-_") || !is_alphanumeric(window[i - 2]))
      return i;
  }
}

}  // namespace

const std::vector<Identifier>& IdentifierScanner::find_identifiers(const Text& text,
                                                                   const CharacterTables& tables) {
  identifiers_.clear();
  visit_units(text,
              [&](const auto* units, auto is_utf8) { scan_units(units, is_utf8, text, tables); });
  return identifiers_;
}

template <class Unit, class IsUtf8>
void IdentifierScanner::scan_units(const Unit* units, IsUtf8, const Text& text,
                                   const CharacterTables& tables) {
  constexpr bool kUtf8 = IsUtf8::value;
  const Index length = text.length;
  const auto find_word_start = [&](Index offset, Index limit) {
    while (offset > limit && units[offset - 1] > ' ') --offset;
    return offset;
  };
  Span scanned;  // by the previous window
  for (Index offset = 0; (offset = find_candidate<Unit, kUtf8>(units, offset, length)) < length;) {
    const Index next = units[offset] < 0x80
                           ? skip_ascii_candidate<Unit>({units, length}, offset)
                           : skip_non_ascii_candidate<Unit, kUtf8>(units, length, offset, tables);
    if (std::exchange(offset, next) != next) continue;
    // A number's window includes the previous word, which may be a label or a currency.
    const Index start = find_word_start(offset, scanned.end);
    const bool needs_context = is_digit(units[offset]) || units[offset] >= 0x80;
    window_.reset(text, tables,
                  needs_context
                      ? find_word_start(std::max<Index>(start - 1, scanned.start), scanned.start)
                      : start);
    offset = scan_window(start, offset);
    scanned = {static_cast<std::int32_t>(start), static_cast<std::int32_t>(offset)};
  }
}

// Applies the patterns from unit `start` to the first space after unit `trigger` that no match
// covers, and returns the offset after that space.
Index IdentifierScanner::scan_window(Index start, Index trigger) {
  Index i = 0;
  while (window_.get_offset(i) < start) ++i;
  // Each pattern resumes after the symbols that it has examined.
  Index number_end = i;
  Index code_end = i;
  for (; window_.contains(i); ++i) {
    const char symbol = window_[i];
    if (is_letter(symbol)) continue;
    if (is_digit(symbol)) {
      if (i >= code_end) {
        const Match match = match_code(window_, find_code_start(window_, i, code_end));
        add_match(match, false);
        code_end = std::max(match.range.end, i + 1);
      }
      if (i >= number_end) {
        const Match match = match_number(window_, i);
        add_match(match, false);
        number_end = match.range.end;
      }
    } else if (symbol == ' ') {
      if (i >= number_end && i >= code_end && window_.get_offset(i) > trigger) break;
    } else if (const Match match = match_address(window_, i); match.type != IdentifierType::kNone) {
      add_match(match, true);
      i = std::max(i, match.range.end - 1);
      code_end = std::max(code_end, i + 1);
    }
  }
  return window_.get_offset(i + 1);
}

// Overlapping matches are merged. The type is that of an address or of an enclosing match, or else
// of the first. Lengths cannot decide, because they depend on the encoding.
void IdentifierScanner::add_match(const Match& match, bool is_address) {
  if (match.type == IdentifierType::kNone) return;
  Identifier added{{static_cast<std::int32_t>(window_.get_offset(match.range.start)),
                    static_cast<std::int32_t>(window_.get_offset(match.range.end))},
                   match.type};
  for (; !identifiers_.empty() && identifiers_.back().span.end > added.span.start;
       identifiers_.pop_back()) {
    const auto [span, type] = identifiers_.back();
    const bool is_enclosed = added.span.start <= span.start && span.end <= added.span.end &&
                             (added.span.start < span.start || span.end < added.span.end);
    if (!is_address && !is_enclosed) added.type = type;
    added.span = {std::min(span.start, added.span.start), std::max(span.end, added.span.end)};
  }
  identifiers_.push_back(added);
}

}  // namespace bplda
