#include "core/near_duplicates.h"

#include "python/bindings.h"

namespace bplda::python {
namespace {

DuplicateRule make_rule(const Corpus& corpus, const Array<float>& word_weights,
                        double min_shared_weight, double min_similarity) {
  if (word_weights.ndim() != 1 || word_weights.size() != corpus.n_words())
    throw std::invalid_argument("word_weights must have one entry for each word of documents.");
  return {word_weights.data(), min_shared_weight, min_similarity};
}

Array<std::int64_t> group_rows(const BoundSource& documents, const Array<float>& word_weights,
                               double min_shared_weight, double min_similarity, Index n_threads) {
  const Workers workers = make_interruptible_workers(n_threads);
  const Corpus& corpus = documents.get_corpus();
  const DuplicateRule rule = make_rule(corpus, word_weights, min_shared_weight, min_similarity);
  Array<std::int64_t> result(corpus.size());
  std::int64_t* out = result.mutable_data();
  {
    const py::gil_scoped_release gil_release;
    group_near_duplicates(corpus, rule, out, workers);
  }
  return result;
}

Array<bool> match_rows(const BoundSource& documents, const BoundSource& references,
                       const Array<float>& word_weights, double min_shared_weight,
                       double min_similarity, Index n_threads) {
  const Workers workers = make_interruptible_workers(n_threads);
  const Corpus& corpus = documents.get_corpus();
  const Corpus& reference_corpus = references.get_corpus();
  if (reference_corpus.n_words() != corpus.n_words())
    throw std::invalid_argument("documents and references must have the same number of words.");
  const DuplicateRule rule = make_rule(corpus, word_weights, min_shared_weight, min_similarity);
  Array<bool> result(corpus.size());
  bool* out = result.mutable_data();
  {
    const py::gil_scoped_release gil_release;
    match_near_duplicates(corpus, reference_corpus, rule, out, workers);
  }
  return result;
}

}  // namespace

void bind_near_duplicates(py::module_& module) {
  using namespace py::literals;
  module.def("group_near_duplicates", &group_rows, "documents"_a, "word_weights"_a,
             "min_shared_weight"_a, "min_similarity"_a, "n_threads"_a);
  module.def("match_near_duplicates", &match_rows, "documents"_a, "references"_a, "word_weights"_a,
             "min_shared_weight"_a, "min_similarity"_a, "n_threads"_a);
}

}  // namespace bplda::python
