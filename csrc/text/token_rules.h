// The optional rules of the tokenizer. A model file lists by name those that its model uses.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <string>
#include <string_view>

namespace bplda {

// With every rule off, the tokenizer is that of format version 1. A released rule never changes.
struct TokenRules {
  bool mask_identifiers = false;
};

// A rule that only a later release can apply.
struct UnknownTokenRule : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

// Parses names separated by spaces. Throws UnknownTokenRule.
inline TokenRules parse_token_rules(std::string_view names) {
  constexpr std::size_t kMaxReportedLength = 40;
  TokenRules rules;
  while (!names.empty()) {
    const std::string_view name = names.substr(0, names.find(' '));
    if (name == "mask_identifiers") {
      rules.mask_identifiers = true;
    } else {
      std::string printable(name.substr(0, kMaxReportedLength));
      std::replace_if(
          printable.begin(), printable.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
      throw UnknownTokenRule("uses the token rule '" + printable + "', which this release lacks.");
    }
    names.remove_prefix(std::min(name.size() + 1, names.size()));
  }
  return rules;
}

}  // namespace bplda
