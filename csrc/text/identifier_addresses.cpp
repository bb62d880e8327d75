// URLs and e-mail addresses.
#include "text/identifier_patterns.h"

namespace bplda {
namespace {

bool is_host_symbol(char c) { return is_alphanumeric(c) || c == '-' || c == '.'; }
bool is_mailbox_symbol(char c) { return is_alphanumeric(c) || is_one_of(c, ".-_+'%=#$&*~"); }

// A URL extends to the next space, without its final punctuation. Unspaced text that directly
// follows a letter or a digit is the rest of the sentence.
Index find_url_end(TextWindow& window, Index start) {
  Index end = start;
  for (Index i = start;; ++i) {
    const char c = window[i];
    if (c == kOtherSymbol || is_one_of(c, " <>\"")) return end;
    const char previous = window[i - 1];
    if (is_unspaced(c) && !is_unspaced(previous) && !is_one_of(previous, "/=-_#+&?.:(@"))
      return end;
    if (!is_one_of(c, ".,;:!?)]}'*")) end = i + 1;
  }
}

// `colon` starts "://". A common scheme may follow a word without a space.
Match match_url_with_scheme(TextWindow& window, Index colon) {
  Index start = window.skip_backward(colon, is_letter);
  for (const std::string_view scheme : {"https", "http"}) {
    const Index scheme_start = colon - static_cast<Index>(scheme.size());
    if (window.has_prefix(scheme_start, scheme)) start = scheme_start;
  }
  return {{start, find_url_end(window, colon + 1)}, IdentifierType::kUrl};
}

// Matches "host/path" or "host?query", with an optional port. `delimiter` is the '/', '?' or '#'.
Match match_url_without_scheme(TextWindow& window, Index delimiter) {
  const char next = window[delimiter + 1];
  if (window[delimiter] != '/') {
    const auto is_key_symbol = [](char c) { return is_alphanumeric(c) || is_one_of(c, "_-"); };
    if (!is_one_of(window[window.skip_forward(delimiter + 1, is_key_symbol)], "=/")) return {};
  } else if (!is_alphanumeric(next) && !is_unspaced(next) && !is_one_of(next, "~@?#_-%+.!$")) {
    return {};
  }
  Index host_end = delimiter;
  const Index port = window.skip_backward(delimiter, is_digit);
  const bool has_port = port < delimiter && window[port - 1] == ':';
  if (has_port) host_end = port - 1;
  Index start = host_end;
  Index n_dots = 0;
  bool is_numeric = true;
  for (; is_host_symbol(window[start - 1]); --start) {
    if (window[start - 1] != '.') {
      is_numeric = is_numeric && is_digit(window[start - 1]);
    } else if (is_alphanumeric(window[start - 2])) {
      ++n_dots;
    } else {
      break;
    }
  }
  // These follow a period in prose, as in "node.js/react" and "etc.and/or".
  static constexpr std::string_view kNonDomains[] = {"js", "and", "he", "his", "him"};
  const Range domain{window.skip_backward(host_end, is_letter), host_end};
  const bool has_domain = n_dots > 0 && domain.size() >= 2 && window[domain.start - 1] == '.' &&
                          !window.is_listed(domain, kNonDomains);
  const bool is_local = (has_port && domain.size() >= 2) || window.has_prefix(start, "localhost");
  if (!has_domain && !is_local && (!is_numeric || n_dots != 3)) return {};
  return {{start, find_url_end(window, delimiter)}, IdentifierType::kUrl};
}

// Returns the end of the dot-separated labels at `start`, or `start` if there are fewer than two.
Index find_domain_end(TextWindow& window, Index start) {
  const auto is_label_symbol = [](char c) { return is_alphanumeric(c) || c == '-' || c == '_'; };
  const bool allows_unspaced = is_unspaced(window[start]);
  Index end = start;
  for (Index label = start, n_labels = 1;; ++n_labels) {
    const Index label_end = allows_unspaced && is_unspaced(window[label])
                                ? window.skip_forward(label, is_unspaced)
                                : window.skip_forward(label, is_label_symbol);
    if (label_end == label) return end;
    // A numeric label can end only an IPv4 address, so "2@4.99" is no address.
    if (n_labels >= (is_digit(window[label]) ? 4 : 2)) end = label_end;
    label = label_end + 1;
    if (window.has_prefix(label_end, "(dot)") || window.has_prefix(label_end, "[dot]")) {
      label = label_end + 5;
    } else if (window[label_end] != '.') {
      return end;
    }
  }
}

// `at_sign` is "@", "(at)" or "[at]".
Match match_email(TextWindow& window, Range at_sign) {
  Index start = window.skip_backward(at_sign.start, is_mailbox_symbol);
  if (start == at_sign.start) start = window.skip_backward(start, is_unspaced);
  for (Index i = start; i + 1 < at_sign.start; ++i) {  // an ellipsis ends the preceding sentence
    if (window.has_prefix(i, "..") && is_alphanumeric(window[i + 2])) start = i + 2;
  }
  while (start < at_sign.start && is_one_of(window[start], ".-'*#")) ++start;
  if (start == at_sign.start) return {};
  Index end = find_domain_end(window, at_sign.end);
  if (end == at_sign.end) return {};
  const bool is_link = window.has_prefix(start - 7, "mailto:");
  if (is_link || window[end] == '/') end = find_url_end(window, end);
  return {{is_link ? start - 7 : start, end}, IdentifierType::kEmail};
}

// A type token stands for itself, so that it can be a stop word or a seed word.
Match match_type_token(TextWindow& window, Index start) {
  for (std::size_t type = 0; type < std::size(kTypeTokens); ++type) {
    const Index end = start + static_cast<Index>(kTypeTokens[type].size());
    if (window.has_prefix(start, kTypeTokens[type]))
      return {{start, end}, static_cast<IdentifierType>(type)};
  }
  return {};
}

}  // namespace

Match match_address(TextWindow& window, Index i) {
  switch (window[i]) {
    case ':':
      return window.has_prefix(i, "://") ? match_url_with_scheme(window, i) : Match{};
    case '.':
      if (!window.has_prefix(i - 3, "www")) return {};
      // "awww.so.cute" is no host.
      if (window[i - 4] == 'w' || (window[i - 4] == 'a' && !is_letter(window[i - 5]))) return {};
      if (find_domain_end(window, i + 1) == i + 1) return {};
      return {{i - 3, find_url_end(window, i)}, IdentifierType::kUrl};
    case '/':
    case '?':
    case '#':
      return match_url_without_scheme(window, i);
    case '@':
      return match_email(window, {i, i + 1});
    case '(':
    case '[':
      if (!window.has_prefix(i, "(at)") && !window.has_prefix(i, "[at]")) return {};
      return match_email(window, {i, i + 4});
    case '<':
      return match_type_token(window, i);
    default:
      return {};
  }
}

}  // namespace bplda
