#pragma once

#include <cstdint>

#include "text/text.h"

namespace bplda {

// Returns a 64-bit hash of the text's code units and their width. It is the same in every process,
// but differs between encodings of one text. Costs O(text.length).
std::uint64_t compute_text_fingerprint(const Text& text);

}  // namespace bplda
