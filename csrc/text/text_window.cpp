#include "text/text_window.h"

#include <array>

#include "text/markup.h"

namespace bplda {
namespace {

constexpr std::array<char, 0x80> kAsciiSymbols = [] {
  std::array<char, 0x80> symbols{};
  for (char c = ' '; c <= '~'; ++c)
    symbols[c] = is_ascii_letter(c) ? static_cast<char>(c | 0x20) : c;
  symbols['\n'] = symbols['\r'] = symbols[0] = ' ';  // byte 0 separates the tokens of a token list
  return symbols;
}();

}  // namespace

char TextWindow::to_symbol(char32_t code, const CharacterTables& tables) {
  CharacterTables::Entry entry = tables[code];
  if (entry.is_digit()) return static_cast<char>('0' + entry.digit_value());
  if (entry.folding_offset() != 0) {
    const std::uint32_t* folded = tables.get_folding(entry);
    if (folded[0] == 0) return kInvisible;
    if (folded[0] == 1) code = folded[1];
    if (code < 0x80) return kAsciiSymbols[code];
  }
  if (code - 0x2010 < 6 || code == 0x2212 || code == 0x30FC) return '-';
  if (code - 0xA2 < 4 || code - 0x20A0 < 0x30 || code == 0xE3F) return '$';
  switch (code) {
    case U'\u200B':  // zero width space
      return kInvisible;
    case U'\u00B7':  // middle dots
    case U'\u30FB':
      return '.';
    case U'\u2022':  // bullet
      return '*';
    case U'\u2116':  // numero sign
      return '#';
    case U'\u5143':  // yuan, yen and won
    case U'\u5186':
    case U'\uC6D0':
      return kUnspacedCurrency;
    default:
      break;
  }
  switch (entry.character_class()) {
    case CharacterClass::kSpace:
      return ' ';
    case CharacterClass::kLetter:
      return kNonAsciiLetter;
    case CharacterClass::kMark:
      return kInvisible;
    case CharacterClass::kIdeograph:
    case CharacterClass::kUnspaced:
    case CharacterClass::kHangul:
      return kUnspacedLetter;
    default:
      return kOtherSymbol;
  }
}

void TextWindow::reset(const Text& text, const CharacterTables& tables, Index start) {
  text_ = text;
  tables_ = &tables;
  next_offset_ = start;
  size_ = 0;
}

char TextWindow::decode_until(Index i) {
  if (i < 0) return kOtherSymbol;
  visit_units(text_, [&](const auto* units, auto is_utf8) { decode_units(units, is_utf8, i); });
  return i < size_ ? cells_[i].symbol : kOtherSymbol;
}

// Decodes symbol `i` and the rest of its word.
template <class Unit, class IsUtf8>
void TextWindow::decode_units(const Unit* units, IsUtf8, Index i) {
  const Index length = text_.length;
  Index offset = next_offset_;
  Index size = size_;
  for (bool is_done = false; !is_done && offset < length;) {
    constexpr Index kBlockSize = 64;  // units
    Cell* const cells = cells_.extend(size, size + kBlockSize);
    const Index block_end = std::min(offset + kBlockSize, length);
    while (offset < block_end) {
      const Index start = offset;
      char32_t code = read_character<Unit, IsUtf8::value>(units, length, offset);
      if (can_start_markup(code)) {
        const Markup markup = read_markup(units + start, length - start);
        if (markup.length > 0) {
          code = code == '<' ? '\t' : markup.replacement;
          offset = start + markup.length;
        }
      }
      const char symbol = code < 0x80 ? kAsciiSymbols[code] : to_symbol(code, *tables_);
      if (symbol == kInvisible) continue;
      cells[size++] = {static_cast<std::int32_t>(start), symbol, code - 'A' < 26};
      if (symbol == ' ' && size > i) {
        is_done = true;
        break;
      }
    }
  }
  next_offset_ = offset;
  size_ = size;
}

}  // namespace bplda
