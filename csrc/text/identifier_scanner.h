#pragma once

#include <vector>

#include "text/identifier_patterns.h"

namespace bplda {

struct Identifier {
  Span span;
  IdentifierType type;
};

// Finds the identifiers of one text at a time, reusing its buffers. Not thread-safe.
//
// A vectorized search finds triggers: characters of which every identifier has at least one. Only
// the words around a trigger are decoded and matched against the patterns.
class IdentifierScanner {
 public:
  // Returns disjoint identifiers in order, valid until the next call. Costs O(text.length).
  const std::vector<Identifier>& find_identifiers(const Text& text, const CharacterTables& tables);

 private:
  template <class Unit, class IsUtf8>
  void scan_units(const Unit* units, IsUtf8, const Text& text, const CharacterTables& tables);
  Index scan_window(Index start, Index trigger);
  void add_match(const Match& match, bool is_address);

  TextWindow window_;
  std::vector<Identifier> identifiers_;
};

}  // namespace bplda
