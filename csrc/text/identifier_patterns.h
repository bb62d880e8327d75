// The patterns of identifiers: addresses and numbers that can identify a person or a record.
//
// Saved models depend on these patterns. To change what they match, add a rule to TokenRules.
#pragma once

#include <cstdint>
#include <iterator>
#include <string_view>

#include "text/text_window.h"

namespace bplda {

enum class IdentifierType : std::uint8_t { kUrl, kEmail, kPhone, kCard, kAccount, kId, kNone };

// Indexed by IdentifierType. No word contains an angle bracket, so none equals one of these.
constexpr std::string_view kTypeTokens[] = {"<url>",  "<email>",   "<phone>",
                                            "<card>", "<account>", "<id>"};

// If `type` is kNone, `range.end` is where to resume, so that no symbol is examined repeatedly.
struct Match {
  Range range;
  IdentifierType type = IdentifierType::kNone;
};

// Matches a URL or an e-mail address around the punctuation at `i`, or a type token that starts
// there. Reads back no further than the previous punctuation of the same type.
Match match_address(TextWindow& window, Index i);

// Matches groups of digits, such as a telephone or card number. `start` is the first digit.
Match match_number(TextWindow& window, Index start);

// Matches a mixture of letters and digits, such as an IBAN or an order id. `start` begins a word.
Match match_code(TextWindow& window, Index start);

}  // namespace bplda
