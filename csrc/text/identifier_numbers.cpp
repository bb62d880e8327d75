// Telephone, card and account numbers. A number is a sequence of segments separated by spaces, and
// a segment is a sequence of digit groups separated by punctuation. Every long number is an
// identifier unless it has the form of a quantity, such as a date, a price or a range.
#include <algorithm>

#include "text/identifier_context.h"
#include "text/identifier_patterns.h"

namespace bplda {
namespace {

constexpr Index kMaxQuantityDigits = 9;
constexpr Index kMinCardDigits = 13;
constexpr Index kMaxCardDigits = 19;
constexpr Index kMaxPhoneDigits = 15;  // the limit of ITU-T E.164

struct Group {
  Range range;
  Index value = 0;     // of its first kMaxQuantityDigits digits
  char separator = 0;  // before it
  bool has_leading_zero = false;
  [[nodiscard]] Index size() const { return range.size(); }
  [[nodiscard]] bool is_year() const { return size() == 4 && value >= 1500 && value < 2100; }
};

Group read_group(TextWindow& window, Index start, char separator) {
  Group group{{start, window.skip_forward(start, is_digit)}, 0, separator};
  for (Index i = start; i < std::min(group.range.end, start + kMaxQuantityDigits); ++i)
    group.value = 10 * group.value + (window[i] - '0');
  group.has_leading_zero = window[start] == '0' && group.size() > 1;
  return group;
}

// A summary, of constant size, of a sequence of groups.
struct Number {
  static constexpr Index kStoredGroups = 4;
  Group groups[kStoredGroups];  // the first ones
  Group last;
  Index n_groups = 0;
  Index n_digits = 0;
  bool has_uniform_separator = true;
  bool has_thousands_groups = true;  // "12 345 678"
  bool has_only_years = true;
  bool is_progression = true;   // "36 38 40 42"
  bool is_round_series = true;  // "250 500 1000"

  void add_group(const Group& group) {
    constexpr Index kMaxProgressionStep = 10;
    if (n_groups < kStoredGroups) groups[n_groups] = group;
    if (n_groups > 0) {
      const Index step = group.value - last.value;
      has_uniform_separator &= group.separator == groups[1].separator;
      is_progression &=
          step == groups[1].value - groups[0].value && std::abs(step) <= kMaxProgressionStep;
      is_round_series &= step > 0;
    }
    const bool is_plain = !group.has_leading_zero && group.size() <= kMinIdDigits + 1;
    has_thousands_groups &= n_groups > 0 ? group.size() == 3 : group.size() <= 3 && is_plain;
    has_only_years &= group.is_year();
    is_progression &= is_plain && group.size() <= 3;
    is_round_series &= is_plain && group.value % (group.size() > 3 ? 100 : 10) == 0;
    last = group;
    ++n_groups;
    n_digits += group.size();
  }

  [[nodiscard]] Range get_range() const { return {groups[0].range.start, last.range.end}; }

  [[nodiscard]] bool is_date() const {
    if (n_groups != 3 || !has_uniform_separator) return false;
    const auto is_within = [&](Index i, Index max_value) {
      return groups[i].size() <= 2 && groups[i].value >= 1 && groups[i].value <= max_value;
    };
    if (groups[0].is_year()) return is_within(1, 12) && is_within(2, 31);
    return (last.is_year() || last.size() == 2) &&
           ((is_within(0, 31) && is_within(1, 12)) || (is_within(0, 12) && is_within(1, 31)));
  }

  [[nodiscard]] bool is_decimal() const {
    return n_groups == 2 && last.separator == '.' && !groups[0].has_leading_zero &&
           ((last.size() <= 2 && groups[0].size() < kMinPhoneDigits) || groups[0].size() == 1 ||
            (groups[0].size() == 2 && last.size() < kMinPhoneDigits));
  }
};

// Whether the group is part of a time, as in "10:30", or of an amount, as in "1,500".
bool is_in_time_or_amount(TextWindow& window, const Group& group) {
  const auto [start, end] = group.range;
  const auto count_digits = [&](Index first, Index step) {
    Index n = 0;
    while (n < 4 && is_digit(window[first + n * step])) ++n;
    return n;
  };
  if (group.size() > 3) return false;
  const Index n_before = count_digits(start - 2, -1);
  if (window[start - 1] == ':' && group.size() == 2 && n_before >= 1 && n_before <= 2) return true;
  if (window[start - 1] == ',' && n_before >= 1 && n_before <= 3) return true;
  return window[end] == ':' && group.size() <= 2 && count_digits(end + 1, 1) == 2;
}

// Reads the segment at `start`, and appends its groups to `number` too.
Number read_segment(TextWindow& window, Index start, char separator, Number& number) {
  Number segment;
  for (Group group = read_group(window, start, separator);;) {
    segment.add_group(group);
    number.add_group(group);
    Index next = group.range.end + 1;
    separator = window[group.range.end];
    if (!is_one_of(separator, "-./_()")) break;
    if (is_one_of(window[next], "-.()") && (separator == ')' || window[next] == '(')) ++next;
    if (!is_digit(window[next])) break;
    // A dash separates the ends of a range, as in "1/5/2020-1/9/2020" and "19.99-24.99".
    const bool is_price = segment.is_decimal() && group.size() <= 2 && segment.groups[0].size() > 1;
    if (separator == '-' && group.separator != '-' &&
        (is_price || (segment.is_date() && group.is_year()))) {
      break;
    }
    group = read_group(window, next, separator);
    if (segment.n_groups == 1 && is_in_time_or_amount(window, segment.last)) break;
  }
  return segment;
}

// Whether the segment is a quantity whatever numbers are beside it.
bool is_quantity_segment(TextWindow& window, const Number& segment) {
  const auto [start, end] = segment.get_range();
  const Group& first = segment.groups[0];
  if (segment.is_date() || segment.is_decimal()) return true;
  if (segment.n_groups <= 2 && segment.n_digits < kMinPhoneDigits &&
      (is_in_time_or_amount(window, first) || is_in_time_or_amount(window, segment.last))) {
    return true;
  }
  if (first.has_leading_zero || segment.n_digits > kMaxQuantityDigits) return false;
  if (segment.n_groups == 2) {
    const bool is_fraction = segment.last.separator == '/' && first.size() <= 2 &&
                             segment.last.size() <= 4 && segment.n_digits <= 6;
    if (is_fraction || segment.has_only_years || segment.is_round_series) return true;
  }
  if (window[start - 1] == '$' || window[end] == '%') return true;
  if (segment.n_groups > 1) return false;
  const Range prefix{window.skip_backward(start, is_letter), start};
  const Range suffix{end, window.skip_forward(end, is_letter)};
  const bool is_model_name = prefix.size() > 0 && first.size() <= 2 && !is_word(window, prefix);
  const bool has_extension = window[end] == 'x' && first.size() == 4 && is_digit(window[end + 1]) &&
                             is_digit(window[start - 2]);
  return is_model_name ||
         (first.size() < kMinPhoneDigits && is_unit(window, suffix) && !has_extension);
}

bool has_currency_or_unit(TextWindow& window, Range range) {
  static constexpr std::string_view kCurrencies[] = {"usd", "eur", "gbp", "chf", "cad", "aud",
                                                     "jpy", "inr", "rs",  "kr",  "rub", "rp"};
  static constexpr std::string_view kUnits[] = {"dollars", "euro", "euros", "pounds", "yen",
                                                "bytes",   "km",   "miles", "people", "views"};
  const Index before = range.start - static_cast<Index>(window[range.start - 1] == ' ');
  const Index after = range.end + static_cast<Index>(window[range.end] == ' ');
  const Range suffix{after, window.skip_forward(after, is_letter)};
  const bool has_sign_after = window[after] == '$' && !is_digit(window[after + 1]);
  return window[before - 1] == '$' || has_sign_after || window[range.end] == kUnspacedCurrency ||
         window.is_listed({window.skip_backward(before, is_letter), before}, kCurrencies) ||
         window.is_listed(suffix, kCurrencies) || window.is_listed(suffix, kUnits);
}

bool is_quantity(TextWindow& window, const Number& number) {
  const Group& first = number.groups[0];
  if (number.is_date() || number.has_only_years) return true;
  if (first.has_leading_zero) return false;
  const bool is_short = number.n_digits <= kMaxQuantityDigits;
  if ((is_short || number.has_thousands_groups) && has_currency_or_unit(window, number.get_range()))
    return true;
  if (number.n_groups == 1) return is_round_number(window, first.range) && number.n_digits != 10;
  if (!number.has_uniform_separator) return false;
  if (number.has_thousands_groups && number.last.separator != '-' &&
      ((first.size() == 1 && is_short) ||
       (number.last.value == 0 && (first.size() < 3 || number.groups[1].value % 10 == 0)))) {
    return true;
  }
  if (number.is_round_series || (number.is_progression && number.n_groups > 2)) return true;
  // A narrow range, such as the pages "1031-1038".
  const Index width = number.last.value - first.value;
  if (number.n_groups == 2 && number.n_digits == 8 && number.last.separator == '-' && width > 0 &&
      width < 50)
    return true;
  if (number.n_digits == number.n_groups) return number.n_digits < kMaxQuantityDigits;
  // "in 2019 300 people" and "RTX4090 2023"
  return number.n_groups == 2 && number.last.separator == ' ' && number.last.size() <= 4 &&
         (first.is_year() ||
          (first.size() <= 4 && number.last.is_year() && is_letter(window[first.range.start - 1])));
}

// Whether a mask such as "XXXX-" or "**** " precedes `start`.
bool follows_mask(TextWindow& window, Index start) {
  const Index end = start - static_cast<Index>(is_one_of(window[start - 1], " -"));
  return window.has_prefix(end - 4, "xxxx") || window.has_prefix(end - 4, "****");
}

bool has_enough_digits(TextWindow& window, const Number& number, bool has_phone_prefix) {
  const Group& first = number.groups[0];
  if (number.n_digits >= kMinPhoneDigits) return true;
  if (number.n_digits == kMinPhoneDigits - 1 && (number.n_groups == 1 || has_phone_prefix))
    return true;
  return number.n_digits >= kMinIdDigits && !first.is_year() &&
         ((first.has_leading_zero && (number.n_groups == 1 || number.last.separator == '-')) ||
          follows_id_label(window, first.range.start));
}

// Returns the first digit after the spaced separator at `end`, as in ") " or " - ", or else `end`.
Index find_next_segment(TextWindow& window, Index end) {
  const auto skip_spaces = [&](Index i) {
    return window[i] != ' ' ? i : i + 1 + (window[i + 1] == ' ');
  };
  Index i = end + static_cast<Index>(window[end] == ')');
  const Index punctuation = skip_spaces(i);
  // A period without a space before it ends a sentence.
  const bool has_punctuation =
      is_one_of(window[punctuation], "-/") || (window[punctuation] == '.' && punctuation > i);
  i = has_punctuation ? skip_spaces(punctuation + 1) : punctuation;
  if (window[i] == '(') i = skip_spaces(i + 1);
  return is_digit(window[i]) && i > end + static_cast<Index>(window[end] != ' ') ? i : end;
}

// Returns the end of an extension at `end`, such as " x12" or ", ext. 12", or else `end`.
Index find_extension_end(TextWindow& window, Index end) {
  static constexpr std::string_view kLabels[] = {"x", "ext", "extension"};
  Index i = end + static_cast<Index>(window[end] == ',');
  i += static_cast<Index>(window[i] == ' ');
  const Range label{i, window.skip_forward(i, is_letter)};
  if (!window.is_listed(label, kLabels)) return end;
  i = label.end + static_cast<Index>(is_one_of(window[label.end], ".:"));
  i += static_cast<Index>(window[i] == ' ');
  const Index digits_end = window.skip_forward(i, is_digit);
  return digits_end > i ? digits_end : end;
}

// Matches a toll-free number that is spelled with letters, such as "1-800-FLOWERS".
Match match_phoneword(TextWindow& window, Index start) {
  constexpr Index kPrefixLength = 6;
  if (!window.has_prefix(start, "1-8") || window[start + kPrefixLength - 1] != '-') return {};
  Index end = start + kPrefixLength;
  Index n_symbols = 0;
  for (; n_symbols < kMinPhoneDigits && is_alphanumeric(window[end]); ++n_symbols) {
    end += window[end + 1] == '-' && n_symbols + 1 < kMinPhoneDigits ? 2 : 1;
  }
  if (n_symbols < kMinPhoneDigits || !is_letter(window[end - 1])) return {};
  return {{start, window.skip_forward(end, is_letter)}, IdentifierType::kPhone};
}

IdentifierType classify_number(const Number& number, bool has_phone_prefix) {
  const Group& first = number.groups[0];
  const Index n_digits = number.n_digits;
  const bool has_card_groups = number.n_groups == 1 || (first.size() == 4 && number.n_groups > 2);
  if (has_phone_prefix) return IdentifierType::kPhone;
  if (n_digits >= kMinCardDigits && n_digits <= kMaxCardDigits && has_card_groups &&
      !first.has_leading_zero) {
    return IdentifierType::kCard;
  }
  if (n_digits < kMinPhoneDigits || n_digits > kMaxPhoneDigits) return IdentifierType::kId;
  const bool is_phone =
      first.has_leading_zero || number.n_groups > 1 || (n_digits >= 10 && n_digits <= 12);
  return is_phone ? IdentifierType::kPhone : IdentifierType::kId;
}

// Whether `n_digits` digits follow from `start` on, with only short separators between them.
bool has_nearby_digits(TextWindow& window, Index start, Index n_digits) {
  constexpr Index kMaxGap = 9;
  for (Index i = start, gap = 0; n_digits > 0; ++i) {
    const char c = window[i];
    gap = is_digit(c) ? 0 : gap + 1;
    n_digits -= static_cast<Index>(gap == 0);
    if (gap > 0 && (gap > kMaxGap || !is_one_of(c, " -./_()"))) return false;
  }
  return true;
}

}  // namespace

Match match_number(TextWindow& window, Index start) {
  if (const Match match = match_phoneword(window, start); match.type != IdentifierType::kNone)
    return match;
  if (!has_nearby_digits(window, start, kMinIdDigits)) {
    const Range digits{start, window.skip_forward(start, is_digit)};
    const bool is_card_end = digits.size() == 4 && follows_mask(window, start);
    return {digits, is_card_end ? IdentifierType::kCard : IdentifierType::kNone};
  }
  Range range{start, start};
  if (window.has_prefix(start - 2, "+ ") || window.has_prefix(start - 2, "+(")) range.start -= 2;
  if (window[start - 1] == '+') --range.start;
  const bool has_plus = range.start < start;
  Number number;
  const bool is_first_quantity =
      is_quantity_segment(window, read_segment(window, start, 0, number));
  range.end = number.last.range.end;
  if (is_first_quantity && (!has_plus || number.n_digits <= kMinPhoneDigits)) return {range};
  const bool has_area_code = window[range.start - 1] == '(' && number.groups[0].size() <= 5 &&
                             window[number.groups[0].range.end] == ')' &&
                             !number.groups[0].is_year();
  if (has_area_code) --range.start;
  const bool has_phone_prefix = has_plus || has_area_code;
  const bool has_trunk_prefix = number.groups[0].has_leading_zero && number.groups[0].size() > 2;
  for (Index next = 0; (next = find_next_segment(window, range.end)) != range.end;) {
    Number extended = number;
    const Number segment = read_segment(window, next, ' ', extended);
    const bool is_incomplete =
        (has_phone_prefix || has_trunk_prefix) && number.n_digits < kMinPhoneDigits;
    if (!is_incomplete && is_quantity_segment(window, segment)) break;
    number = extended;
    range.end = number.last.range.end;
  }
  if (number.n_digits == 4 && number.n_groups == 1 && follows_mask(window, start))
    return {range, IdentifierType::kCard};
  if (!has_enough_digits(window, number, has_phone_prefix)) return {range};
  if ((!has_phone_prefix || number.n_groups <= 1) && is_quantity(window, number)) return {range};

  const IdentifierType type = classify_number(number, has_phone_prefix);
  if (type == IdentifierType::kPhone) range.end = find_extension_end(window, range.end);
  const Range prefix{window.skip_backward(start, is_letter), start};
  const Range suffix{range.end, window.skip_forward(range.end, is_letter)};
  if (prefix.size() > 0 && !is_word(window, prefix)) range.start = prefix.start;
  if (!is_word(window, suffix)) range.end = suffix.end;
  return {range, type};
}

}  // namespace bplda
