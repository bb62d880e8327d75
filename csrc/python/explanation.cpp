#include "core/explainer.h"
#include "python/bindings.h"
#include "text/bigram_attribution.h"
#include "text/token_spans.h"

namespace bplda::python {
namespace {

py::tuple explain_documents(const BoundModel& bound, const BoundSource& documents,
                            const Vocabulary* vocabulary, Index output, Index against,
                            Index n_threads) {
  const Model& model = bound.predictor.model;
  const Corpus& corpus = documents.get_corpus();
  check_word_count(corpus, model);
  const Index n_terms = vocabulary != nullptr ? vocabulary->terms().size() : model.n_words;
  check_argument(n_terms == model.n_words, "vocabulary has ", n_terms, " terms, but the model has ",
                 model.n_words);
  check_argument(model.n_outputs > 0 && std::min(output, against) >= -1 &&
                     std::max(output, against) < model.n_outputs,
                 "output=", output, " and against=", against,
                 " must be -1 or below n_outputs=", model.n_outputs);
  const Workers workers = make_interruptible_workers(n_threads);
  const Index n = corpus.size();
  std::vector<std::int64_t> offsets(n + 1);
  for (Index row = 0; row < n; ++row) offsets[row + 1] = offsets[row] + corpus[row].length;

  Array<std::int64_t> outputs(n);
  Array<double> summaries({n, Index{sizeof(ExplanationSummary) / sizeof(double)}});
  Array<double> proportions({n, model.n_topics});
  Array<double> topic_contributions({n, model.n_topics});
  Array<double> term_contributions(offsets[n]);
  Array<std::int32_t> dominant_topics(offsets[n]);
  Array<std::int32_t> owner_indices(offsets[n]);
  const Explanations out{outputs.mutable_data(),
                         reinterpret_cast<ExplanationSummary*>(summaries.mutable_data()),
                         proportions.mutable_data(),
                         topic_contributions.mutable_data(),
                         offsets.data(),
                         term_contributions.mutable_data(),
                         dominant_topics.mutable_data()};
  std::int32_t* owner_data = owner_indices.mutable_data();
  {
    const py::gil_scoped_release gil_release;
    compute_explanations(bound.predictor, corpus, {output, against}, workers, out);
    parallel_for(n, corpus.get_grain_size(n_threads), workers, [&](Index, Index first, Index end) {
      for (Index row = first; row < end; ++row) {
        attribute_bigrams(vocabulary, corpus[row], out.term_contributions + offsets[row],
                          owner_data + offsets[row]);
      }
    });
  }
  return py::make_tuple(outputs, summaries, proportions, topic_contributions, term_contributions,
                        dominant_topics, owner_indices);
}

// Returns an array with a row (start, end, word, bigram) per token, and the unknown tokens in
// UTF-8.
py::tuple get_token_span_arrays(const Vocabulary& vocabulary, const BoundSource& single_text) {
  check_argument(single_text.texts.size() == 1, "single_text has ", single_text.texts.size(),
                 " texts, expected 1");
  const TokenSpans spans = find_token_spans(vocabulary, single_text.texts[0]);
  const Array<std::int32_t> tokens({spans.tokens.size(), sizeof(TokenSpan) / sizeof(std::int32_t)},
                                   reinterpret_cast<const std::int32_t*>(spans.tokens.data()));
  py::list unknown_tokens;
  for (const std::string& word : spans.unknown_tokens) unknown_tokens.append(py::bytes(word));
  return py::make_tuple(tokens, unknown_tokens);
}

}  // namespace

void bind_explanation(py::module_& module) {
  using namespace py::literals;
  module.def("explain_documents", &explain_documents, "model"_a, "documents"_a, "vocabulary"_a,
             "output"_a, "against"_a, "n_threads"_a);
  module.def("find_token_spans", &get_token_span_arrays, "vocabulary"_a, "single_text"_a);
}

}  // namespace bplda::python
