#include "text/token_spans.h"

namespace bplda {

TokenSpans find_token_spans(const Vocabulary& vocabulary, const Text& text) {
  TracingTokenizer tokenizer;
  const Index n = tokenizer.tokenize(text, vocabulary.tables());
  TokenSpans spans;
  spans.tokens.reserve(n);
  WordId previous_word = KeyTable::kMissing;
  for (Index i = 0; i < n; ++i) {
    const WordId word = vocabulary.find_word_id(tokenizer[i]);
    if (word < 0) spans.unknown_tokens.emplace_back(tokenizer[i]);
    const bool can_form_bigram =
        previous_word >= 0 && word >= 0 && tokenizer.is_adjacent_to_previous(i);
    spans.tokens.push_back(
        {tokenizer.get_source_span(i), word,
         can_form_bigram ? vocabulary.find_bigram(previous_word, word) : KeyTable::kMissing});
    previous_word = word;
  }
  return spans;
}

}  // namespace bplda
