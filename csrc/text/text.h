// A non-owning text view, and UTF-8 decoding and encoding.
#pragma once

#include <cstdint>
#include <type_traits>

#include "kernel/types.h"

namespace bplda {

// UTF-8, and Python's three string representations, which have one code point per unit.
enum class Encoding : std::uint8_t { kUtf8, kUnits8, kUnits16, kUnits32 };

constexpr Index kMaxTextLength = 100'000'000;  // units

struct Text {
  const void* data = nullptr;
  Index length = 0;  // in units
  Encoding encoding = Encoding::kUtf8;
};

// Units [start, end) of a text.
struct Span {
  std::int32_t start = 0;
  std::int32_t end = 0;
};

constexpr char32_t kReplacementCharacter = 0xFFFD;

// Decodes the character at `offset` and advances past it. Requires offset < length. A malformed
// byte decodes as U+FFFD.
inline char32_t read_utf8(const std::uint8_t* bytes, Index length, Index& offset) {
  const std::uint32_t lead = bytes[offset++];
  if (lead < 0x80) return lead;
  const Index n_continuation_bytes = lead < 0xE0 ? 1 : (lead < 0xF0 ? 2 : 3);
  if (lead < 0xC2 || lead > 0xF4 || offset + n_continuation_bytes > length)
    return kReplacementCharacter;
  char32_t code = lead & (0x3FU >> n_continuation_bytes);
  for (Index i = 0; i < n_continuation_bytes; ++i) {
    if ((bytes[offset + i] & 0xC0U) != 0x80) return kReplacementCharacter;
    code = code << 6U | (bytes[offset + i] & 0x3FU);
  }
  constexpr char32_t kMinCodePoints[] = {0, 0x80, 0x800, 0x10000};
  if (code < kMinCodePoints[n_continuation_bytes] || code > 0x10FFFF) return kReplacementCharacter;
  offset += n_continuation_bytes;
  return code;
}

// Decodes the character at `offset`, in any encoding, and advances past it.
template <class Unit, bool Utf8>
char32_t read_character(const Unit* units, Index length, Index& offset) {
  if constexpr (Utf8) {
    return read_utf8(units, length, offset);
  } else {
    const char32_t code = units[offset++];
    return code <= 0x10FFFF ? code : kReplacementCharacter;
  }
}

// Calls `visit(units, is_utf8)` with the text's typed pointer and a std::bool_constant.
template <class Visitor>
void visit_units(const Text& text, Visitor visit) {
  switch (text.encoding) {
    case Encoding::kUtf8:
      return visit(static_cast<const std::uint8_t*>(text.data), std::true_type{});
    case Encoding::kUnits8:
      return visit(static_cast<const std::uint8_t*>(text.data), std::false_type{});
    case Encoding::kUnits16:
      return visit(static_cast<const std::uint16_t*>(text.data), std::false_type{});
    case Encoding::kUnits32:
      return visit(static_cast<const std::uint32_t*>(text.data), std::false_type{});
  }
}

// Writes at most four bytes, and returns their end.
inline char* write_utf8(char32_t code, char* out) {
  const auto write_byte = [&](char32_t byte) { *out++ = static_cast<char>(byte); };
  if (code < 0x80) {
    write_byte(code);
    return out;
  }
  if (code < 0x800) {
    write_byte(0xC0U | code >> 6U);
  } else {
    if (code < 0x10000) {
      write_byte(0xE0U | code >> 12U);
    } else {
      write_byte(0xF0U | code >> 18U);
      write_byte(0x80U | (code >> 12U & 0x3FU));
    }
    write_byte(0x80U | (code >> 6U & 0x3FU));
  }
  write_byte(0x80U | (code & 0x3FU));
  return out;
}

}  // namespace bplda
