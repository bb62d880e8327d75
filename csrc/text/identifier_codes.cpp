// Identifiers that mix letters and digits. A code is a sequence of parts joined by '-' or '_'.
#include <algorithm>

#include "text/identifier_context.h"
#include "text/identifier_patterns.h"

namespace bplda {
namespace {

// A run of letters and digits.
struct Part {
  Range range;
  Index n_digits = 0;
  Index n_runs = 0;  // of letters or of digits
  Range longest_digits;
  bool has_only_words = true;  // among its runs of letters
  bool has_only_units = true;
  bool has_lowercase = false;
  bool is_hexadecimal = true;

  [[nodiscard]] bool has_letters() const { return n_digits < range.size(); }
};

Part read_part(TextWindow& window, Index start) {
  Part part;
  Index end = start;
  for (; is_alphanumeric(window[end]); ++part.n_runs) {
    Range run{end, window.skip_forward(end, is_digit)};
    if (run.size() > 0) {
      part.n_digits += run.size();
      if (run.size() > part.longest_digits.size()) part.longest_digits = run;
    } else {
      for (; is_letter(window[run.end]); ++run.end) {
        part.has_lowercase = part.has_lowercase || !window.is_uppercase(run.end);
        part.is_hexadecimal = part.is_hexadecimal && is_one_of(window[run.end], "abcdef");
      }
      part.has_only_words = part.has_only_words && is_word(window, run);
      part.has_only_units = part.has_only_units && run.start > start && is_unit(window, run);
    }
    end = run.end;
  }
  part.range = {start, end};
  return part;
}

// Whether the part is a number with a suffix, such as "12700k", "1920x1080" or "1h30m".
bool is_measurement(const Part& part) {
  const bool has_one_suffix = part.n_runs == 2 && part.longest_digits.start == part.range.start;
  return part.has_letters() && part.longest_digits.size() <= kMinIdDigits &&
         (part.has_only_units || has_one_suffix);
}

// Model names such as "B12", "RTX4090" and "1000XM4" have few digits and few runs.
bool is_code(TextWindow& window, const Part& part) {
  constexpr Index kMinAlternatingLength = 6;  // "X7K9QP"
  constexpr Index kMinNumericLength = 8;      // "12AB3456"
  constexpr Index kMinAlphabeticLength = 12;  // "NffrFeUfNV2Hib"
  const Index size = part.range.size();
  if (part.n_runs == 1) return false;
  if (part.is_hexadecimal && size >= kMinNumericLength) return true;
  if (is_measurement(part)) return false;
  if (part.n_runs > 4) return size >= kMinAlternatingLength;
  if (part.n_runs == 4) return size >= kMinNumericLength;  // not the gene "CYP2D6" or "log4j2"
  // match_number separates a long number from the words around it.
  if (part.has_only_words && part.longest_digits.size() == part.n_digits &&
      part.n_digits > kMinIdDigits)
    return false;
  if (part.longest_digits.size() >= kMinIdDigits)
    return !is_round_number(window, part.longest_digits);
  if (part.n_runs != 3 || part.has_only_words || size < kMinNumericLength) return false;
  const bool has_model_number = part.longest_digits.size() >= 3 && part.n_digits < kMinIdDigits;
  return size >= kMinAlphabeticLength || part.n_digits >= kMinIdDigits ||
         (!part.has_lowercase && !has_model_number);
}

// Matches an IBAN, as in "GB29 NWBK 6016 1331 9268 19", or a parcel number that starts with "1Z".
Match match_account(TextWindow& window, Index start) {
  constexpr Index kMinLength = 15, kMaxLength = 34;  // of ISO 13616, without spaces
  constexpr Index kMinDigits = 9;
  constexpr Index kGroupSize = 4;
  const bool is_iban = is_letter(window[start]) && is_letter(window[start + 1]) &&
                       is_digit(window[start + 2]) && is_digit(window[start + 3]);
  if (!is_iban && !window.has_prefix(start, "1z")) return {};
  Match match;
  Index length = 0;
  Index n_digits = 0;
  for (Index i = start, n_parts = 0; is_alphanumeric(window[i]); ++n_parts) {
    const Part part = read_part(window, i);
    const bool is_bank_code = n_parts == 1 && part.range.size() == kGroupSize;
    if (part.n_digits == 0 && !is_bank_code &&
        (part.has_lowercase || part.range.size() > kGroupSize)) {
      break;
    }
    length += part.range.size();
    n_digits += part.n_digits;
    if (length > kMaxLength) break;
    if (length >= kMinLength && n_digits >= kMinDigits)
      match = {{start, part.range.end}, is_iban ? IdentifierType::kAccount : IdentifierType::kId};
    if (!is_one_of(window[part.range.end], " -.")) break;
    if (is_iban && match.range.size() > 0 && part.range.size() != kGroupSize) break;
    i = part.range.end + 1;
  }
  return match;
}

}  // namespace

Match match_code(TextWindow& window, Index start) {
  constexpr Index kMinLabeledLength = 6;
  if (const Match match = match_account(window, start); match.type != IdentifierType::kNone)
    return match;
  const Index digits_end = window.skip_forward(start, is_digit);
  if (!is_letter(window[digits_end]) && !is_one_of(window[digits_end], "-_"))
    return {{start, digits_end}};
  Range range{-1, -1};  // without the words at either end
  Index end = start;
  Index n_digits = 0;
  Index n_parts = 0;
  Index n_uppercase_mixed_parts = 0;
  bool has_code = false;
  bool has_prefix = false;  // letters that are neither a word nor a unit
  bool has_long_number = false;
  for (Index i = start;; i = end + 1) {
    const Part part = read_part(window, i);
    end = part.range.end;
    if (part.n_digits > 0 || !part.has_only_words ||
        (part.is_hexadecimal && part.range.size() > 3)) {
      range = {n_parts++ == 0 ? i : range.start, end};
      has_code = has_code || is_code(window, part);
      n_uppercase_mixed_parts += static_cast<Index>(part.n_runs > 1 && !part.has_lowercase);
      if (!is_measurement(part)) {
        n_digits += part.n_digits;
        has_prefix = has_prefix || !part.has_only_words;
        has_long_number = has_long_number || (part.longest_digits.size() >= kMinIdDigits &&
                                              !is_round_number(window, part.longest_digits));
      }
    }
    if (!is_one_of(window[end], "-_") || !is_alphanumeric(window[end + 1])) break;
  }
  const bool is_identifier =
      has_code || (n_parts >= 3 && n_uppercase_mixed_parts >= 2) ||
      (has_prefix && (has_long_number || n_digits >= kMinPhoneDigits)) ||
      (has_prefix && n_digits > 0 && range.size() >= kMinLabeledLength &&
       window.is_uppercase(window.skip_forward(range.start, is_digit)) &&
       (window[range.start - 1] != '#' || n_digits >= 3) && follows_id_label(window, range.start));
  return is_identifier ? Match{range, IdentifierType::kId} : Match{{start, end}};
}

}  // namespace bplda
