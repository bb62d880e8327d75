#include "text/normalizer.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <string>
#include <tuple>

#include "text/markup.h"

namespace bplda {
namespace {

// Returns the offset of the first character that is not ASCII or can start markup.
template <class Unit>
Index find_plain_ascii_end(const Unit* units, Index offset, Index length) {
  if (units[offset] >= 0x80) return offset;
  using Units [[gnu::vector_size(16)]] = Unit;
  constexpr Index kChunkSize = 16 / sizeof(Unit);
  for (; offset + kChunkSize <= length; offset += kChunkSize) {
    Units chunk;
    std::memcpy(&chunk, units + offset, sizeof chunk);
    const auto is_special = (chunk > 0x7F) | (chunk == '&') | (chunk == '<');
    std::uint64_t halves[2];
    std::memcpy(halves, &is_special, sizeof halves);
    if ((halves[0] | halves[1]) == 0) continue;
    const int bit = halves[0] != 0 ? __builtin_ctzll(halves[0]) : 64 + __builtin_ctzll(halves[1]);
    return offset + bit / 8 / Index{sizeof(Unit)};
  }
  while (offset < length && units[offset] < 0x80 && !can_start_markup(units[offset])) ++offset;
  return offset;
}

// Applies the tables' mapping for ASCII in place. May overwrite up to 15 bytes past the end.
void fold_ascii(char* bytes, Index length) {
  using Bytes = std::int8_t __attribute__((vector_size(16)));
  for (Index offset = 0; offset < length; offset += sizeof(Bytes)) {
    Bytes c;
    std::memcpy(&c, bytes + offset, sizeof c);
    const Bytes lower = c | 0x20;
    const Bytes is_alphanumeric = ((lower >= 'a') & (lower <= 'z')) | ((c >= '0') & (c <= '9'));
    const Bytes is_space = (c == ' ') | ((c >= '\t') & (c <= '\r')) | (c == '-') | (c == '_');
    c = (is_alphanumeric & lower) | (is_space & kSpaceByte) | (c & (c == '\''));
    std::memcpy(bytes + offset, &c, sizeof c);
  }
}

// Keeps an apostrophe between ASCII letters if at most two letters follow it, as in "wasn't" and
// "we'll". Any other, as in "l'homme", becomes a space. Reads up to 3 bytes past the end.
void resolve_apostrophes(char* bytes, Index length) {
  const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
  const auto is_token_end = [](char c) { return c == kBreakByte || c == kSpaceByte || c == '\''; };
  char* const end = bytes + length;
  for (char* cursor = bytes;
       (cursor = static_cast<char*>(std::memchr(cursor, '\'', end - cursor))) != nullptr;
       ++cursor) {
    const bool is_clitic =
        is_letter(cursor[1]) &&
        (is_token_end(cursor[2]) || (is_letter(cursor[2]) && is_token_end(cursor[3])));
    if (cursor == bytes || !is_letter(cursor[-1]) || !is_clitic) *cursor = kSpaceByte;
  }
}

bool is_jamo(char32_t code) { return code - 0x1100 < 0x100; }

}  // namespace

template <bool Traced>
void BasicNormalizer<Traced>::normalize(const Text& text, const CharacterTables* tables) {
  if (text.length > kMaxTextLength) {
    throw std::invalid_argument("A text has " + std::to_string(text.length) +
                                " characters; the limit is " + std::to_string(kMaxTextLength) +
                                ".");
  }
  tables_ = tables;
  size_ = 0;
  run_.clear();
  const auto normalize_range = [&](Index start, Index end) {
    visit_units(text, [&](const auto* units, auto is_utf8) {
      normalize_units(units, is_utf8, start, end);
    });
  };
  Index offset = 0;
  if (tables != nullptr && tables->rules().mask_identifiers) {
    for (const Identifier& identifier : scanner_.find_identifiers(text, *tables)) {
      normalize_range(offset, identifier.span.start);
      write_type_token(identifier);
      offset = identifier.span.end;
    }
  }
  normalize_range(offset, text.length);
  std::fill_n(reserve_output(kTailPadding), kTailPadding, kBreakByte);
  if (tables != nullptr) resolve_apostrophes(bytes_.data(), size_);
}

template <bool Traced>
void BasicNormalizer<Traced>::write_type_token(const Identifier& identifier) {
  const std::string_view token = kTypeTokens[static_cast<std::size_t>(identifier.type)];
  const auto n = static_cast<Index>(token.size());
  char* out = reserve_output(n + 2);
  out[0] = out[n + 1] = kSpaceByte;
  std::copy(token.begin(), token.end(), out + 1);
  record_origin(size_ + 1, n, make_origin(identifier.span.start, identifier.span.end));
  size_ += n + 2;
}

// Appends the tokens of units [offset, length).
template <bool Traced>
template <class Unit, class IsUtf8>
void BasicNormalizer<Traced>::normalize_units(const Unit* units, IsUtf8, Index offset,
                                              Index length) {
  constexpr bool kUtf8 = IsUtf8::value;
  if (tables_ == nullptr) {
    char* out = reserve_output(4 * length);
    while (offset < length) {
      const Index start = offset;
      const char* const first = out;
      out = write_utf8(read_character<Unit, kUtf8>(units, length, offset), out);
      record_origin(first - bytes_.data(), out - first, make_origin(start, offset));
    }
    size_ = out - bytes_.data();
    return;
  }
  // Each space-delimited segment takes the ASCII fast path, or else is mapped through the tables.
  while (offset < length) {
    Index end = find_plain_ascii_end(units, offset, length);
    if (end < length && units[end] == '<') {  // it ends a word, whether or not it opens a tag
      add_ascii(units, offset, end + 1);
      offset = end + std::max<Index>(read_markup(units + end, length - end).length, 1);
      continue;
    }
    while (end > offset && end < length && units[end - 1] != ' ') --end;
    if (end > offset) add_ascii(units, offset, end);
    offset = end;
    for (char32_t code = 0; offset < length && code != ' ';) {
      const Index start = offset;
      code = read_character<Unit, kUtf8>(units, length, offset);
      if (can_start_markup(code)) {
        const Markup markup = read_markup(units + start, length - start);
        if (markup.length > 0)
          std::tie(code, offset) = std::pair(markup.replacement, start + markup.length);
      }
      add_folded(code, make_origin(start, offset));
    }
    flush_run();
  }
}

template <bool Traced>
template <class Unit>
void BasicNormalizer<Traced>::add_ascii(const Unit* units, Index first, Index end) {
  const Index length = end - first;
  char* out = reserve_output(length + kTailPadding);
  for (Index i = 0; i < length; ++i) out[i] = static_cast<char>(units[first + i]);
  for (Index i = 0; i < length; ++i)
    record_origin(size_ + i, 1, make_origin(first + i, first + i + 1));
  fold_ascii(out, length);
  size_ += length;
}

template <bool Traced>
inline void BasicNormalizer<Traced>::add_folded(char32_t code, Origin origin) {
  const CharacterTables::Entry entry = (*tables_)[code];
  if (entry.folding_offset() == 0) return add_character({origin, code, entry});
  const std::uint32_t* folded = tables_->get_folding(entry);
  // An ignorable character, such as a variation selector, joins the previous character's span.
  if (Traced && folded[0] == 0 && !run_.empty()) extend_origin(run_.back(), origin);
  for (std::uint32_t i = 1; i <= folded[0]; ++i)
    add_character({origin, folded[i], (*tables_)[folded[i]]});
}

template <bool Traced>
inline void BasicNormalizer<Traced>::add_character(Character character) {
  const CharacterClass character_class = character.entry.character_class();
  if (character_class == CharacterClass::kMark) {
    if (run_.empty()) return;
    needs_composition_ = true;
  } else if (character_class != run_class_ || character_class == CharacterClass::kSymbol ||
             run_.empty()) {
    const bool follows_run = !run_.empty();
    flush_run();
    run_class_ = character_class;
    if (follows_run || character_class <= CharacterClass::kSpace) {
      const char space = character.code == '\'' ? '\'' : kSpaceByte;
      *reserve_output(1) = character_class == CharacterClass::kSpace ? space : kBreakByte;
      ++size_;
    }
    if (character_class <= CharacterClass::kSpace) return;
  }
  needs_composition_ = needs_composition_ || is_jamo(character.code);
  run_.push_back(character);
}

template <bool Traced>
void BasicNormalizer<Traced>::flush_run() {
  if (run_.empty()) return;
  if (needs_composition_) compose_run();
  needs_composition_ = false;
  const Index n_clusters = encode_run();
  switch (run_class_) {
    case CharacterClass::kIdeograph:
      write_ngrams(n_clusters, 1, 2);
      break;
    case CharacterClass::kUnspaced:
      write_ngrams(n_clusters, 2, 3);
      break;
    case CharacterClass::kHangul:
      // Korean attaches its particles to the word; pairs of syllables recover the stem.
      write_token(0, n_clusters);
      if (n_clusters > 2) write_ngrams(n_clusters, 2, 2);
      break;
    default:
      write_token(0, n_clusters);
  }
  run_.clear();
}

// Canonical ordering and composition, as Unicode Standard Annex 15 describes.
template <bool Traced>
void BasicNormalizer<Traced>::compose_run() {
  const auto get_combining_class = [](const Character& c) { return c.entry.combining_class(); };
  constexpr std::size_t kMaxReorderedMarks = 32;  // bounds the insertion sort
  for (std::size_t i = 1; i < run_.size(); ++i) {
    for (std::size_t j = i;
         j > 0 && i - j < kMaxReorderedMarks && get_combining_class(run_[j]) != 0 &&
         get_combining_class(run_[j - 1]) > get_combining_class(run_[j]);
         --j) {
      std::swap(run_[j - 1].code, run_[j].code);
      std::swap(run_[j - 1].entry, run_[j].entry);
    }
  }
  std::size_t starter = 0;
  std::size_t size = 1;
  for (std::size_t i = 1; i < run_.size(); ++i) {
    const Character next = run_[i];
    const bool is_unblocked =
        size == starter + 1 || get_combining_class(run_[size - 1]) < get_combining_class(next);
    const bool can_compose =
        next.entry.character_class() == CharacterClass::kMark || is_jamo(next.code);
    const char32_t composed =
        is_unblocked && can_compose ? tables_->compose_pair(run_[starter].code, next.code) : 0;
    if (composed != 0) {
      run_[starter].code = composed;
      extend_origin(run_[starter], next);
    } else {
      if (get_combining_class(next) == 0) starter = size;
      run_[size++] = next;
    }
  }
  run_.resize(size);
}

// Encodes the run as UTF-8 in `encoded_`, and returns its number of clusters.
template <bool Traced>
Index BasicNormalizer<Traced>::encode_run() {
  const auto length = static_cast<Index>(run_.size());
  char* const start = encoded_.reserve(4 * length + kTailPadding);
  Index* cluster_offsets = cluster_offsets_.reserve(length + 1);
  const Character* characters = run_.data();
  char* out = start;
  Index n = 0;
  if constexpr (Traced) cluster_origins_.clear();
  for (Index i = 0; i < length; ++i) {
    cluster_offsets[n] = out - start;
    n += static_cast<Index>(i == 0 ||
                            characters[i].entry.character_class() != CharacterClass::kMark);
    out = write_utf8(characters[i].code, out);
    if constexpr (Traced) {
      cluster_origins_.resize(n, characters[i]);
      extend_origin(cluster_origins_.back(), characters[i]);
    }
  }
  cluster_offsets[n] = out - start;
  return n;
}

// A run of fewer than `min_length` clusters is written as one token.
template <bool Traced>
void BasicNormalizer<Traced>::write_ngrams(Index n_clusters, Index min_length, Index max_length) {
  min_length = std::min(min_length, n_clusters);
  reserve_output(1);
  for (Index first = 0; first + min_length <= n_clusters; ++first) {
    for (Index n = min_length; n <= max_length && first + n <= n_clusters; ++n) {
      bytes_[size_++] = kBreakByte;
      write_token(first, first + n);
    }
  }
  bytes_[size_++] = kBreakByte;
}

// Also reserves space for a separator.
template <bool Traced>
inline void BasicNormalizer<Traced>::write_token(Index first, Index end) {
  constexpr Index kCopySize = 32;
  const char* source = encoded_.data() + cluster_offsets_[first];
  const Index n = cluster_offsets_[end] - cluster_offsets_[first];
  char* out = reserve_output(n + kCopySize);
  for (Index offset = 0; offset < n; offset += kCopySize)
    std::memcpy(out + offset, source + offset, kCopySize);
  if constexpr (Traced) {
    record_origin(size_, n, {cluster_origins_[first].start, cluster_origins_[end - 1].end});
  }
  size_ += n;
}

template <bool Traced>
inline auto BasicNormalizer<Traced>::make_origin([[maybe_unused]] Index start,
                                                 [[maybe_unused]] Index end) -> Origin {
  if constexpr (Traced) {
    return {static_cast<std::int32_t>(start), static_cast<std::int32_t>(end)};
  } else {
    return {};
  }
}

template <bool Traced>
inline void BasicNormalizer<Traced>::extend_origin([[maybe_unused]] Origin& origin,
                                                   [[maybe_unused]] Origin other) {
  if constexpr (Traced) origin.end = std::max(origin.end, other.end);
}

// Records `origin` for the output bytes [first, first + n). Calls must be in output order.
template <bool Traced>
inline void BasicNormalizer<Traced>::record_origin([[maybe_unused]] Index first,
                                                   [[maybe_unused]] Index n,
                                                   [[maybe_unused]] Origin origin) {
  if constexpr (Traced) {
    origins_.resize(first);
    origins_.resize(first + n, origin);
  }
}

template class BasicNormalizer<false>;
template class BasicNormalizer<true>;

}  // namespace bplda
