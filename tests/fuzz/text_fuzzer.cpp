// Tokenizes arbitrary bytes in every encoding, with and without tables, and scores them.
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "capi/scoring.h"
#include "text/identifier_scanner.h"

namespace {

using namespace bplda;

void check_invariant(bool condition) {
  if (!condition) std::abort();
}

std::vector<std::string> get_tokens(const Text& text, const CharacterTables* tables) {
  Tokenizer& tokenizer = get_thread_tokenizer();
  std::vector<std::string> tokens;
  for (Index i = 0, n = tokenizer.tokenize(text, tables); i < n; ++i) {
    check_invariant(!tokens.emplace_back(tokenizer[i]).empty());
  }
  return tokens;
}

void check_identifier_spans(const Text& text, const CharacterTables& tables) {
  IdentifierScanner scanner;
  Index previous_end = 0;
  for (const auto& [span, type] : scanner.find_identifiers(text, tables)) {
    check_invariant(previous_end <= span.start && span.start < span.end && span.end <= text.length);
    previous_end = span.end;
  }
}

template <class Unit>
void check_counts(Encoding encoding, const Vocabulary& vocabulary, const uint8_t* data,
                  size_t size) {
  std::vector<Unit> units(size / sizeof(Unit));
  if (!units.empty()) std::memcpy(units.data(), data, units.size() * sizeof(Unit));
  const Document document = vocabulary.count_terms({units.data(), Index(units.size()), encoding});
  for (Index i = 0; i < document.length; ++i) {
    check_invariant(document.words[i] > (i > 0 ? document.words[i - 1] : -1) &&
                    document.counts[i] >= 1);
    check_invariant(document.words[i] < vocabulary.terms().size());
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const capi::SavedModel model(capi::open_file(BPLDA_MODELS "/version-2-classifier.bplda"));
  const Vocabulary& vocabulary = *model.vocabulary();
  const auto length = static_cast<Index>(size);
  check_counts<std::uint8_t>(Encoding::kUnits8, vocabulary, data, size);
  check_counts<std::uint16_t>(Encoding::kUnits16, vocabulary, data, size);
  check_identifier_spans({data, length, Encoding::kUtf8}, *vocabulary.tables());

  // C passes UTF-8 and Python passes code points. Their tokens must be equal.
  std::vector<std::uint32_t> codes;
  for (Index offset = 0; offset < length;) codes.push_back(read_utf8(data, length, offset));
  for (const CharacterTables* tables : {vocabulary.tables(), {}}) {
    check_invariant(get_tokens({data, length, Encoding::kUtf8}, tables) ==
                    get_tokens({codes.data(), Index(codes.size()), Encoding::kUnits32}, tables));
  }

  const std::int64_t offsets[] = {0, length};
  double outputs[2] = {};
  try {
    capi::score_strings(model, BPLDA_INPUT_TEXT, reinterpret_cast<const char*>(data), {offsets, 1},
                        {nullptr, nullptr, outputs, nullptr, nullptr});
    check_invariant(std::abs(outputs[0] + outputs[1] - 1) < 1e-9);
  } catch (const std::invalid_argument&) {
    check_invariant(std::find(codes.begin(), codes.end(), kReplacementCharacter) != codes.end());
  }
  return 0;
}
