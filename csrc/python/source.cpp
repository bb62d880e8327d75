#include "core/sparse_rows.h"
#include "core/word_statistics.h"
#include "python/bindings.h"

namespace bplda::python {
namespace {

template <class Id, class Count>
BoundSource wrap_sparse_rows(const Array<std::int64_t>& offsets, const Array<Id>& words,
                             const Array<Count>& counts, Index n_words) {
  check_argument(offsets.size() > 0 && words.size() == counts.size(),
                 "The sparse matrix is malformed: it has ", offsets.size(), " offsets, ",
                 words.size(), " indices and ", counts.size(), " values.");
  check_argument(n_words <= INT32_MAX, "The matrix has ", n_words,
                 " columns; the limit is 2,147,483,647.");
  BoundSource bound;
  bound.keep_alive_object(py::make_tuple(offsets, words, counts));
  bound.source = std::make_unique<SparseRows<Id, Count>>(
      offsets.data(), offsets.size() - 1, words.data(), counts.data(), words.size(), n_words);
  return bound;
}

template <class Id, class... Counts>
void bind_sparse_rows(py::module_& module) {
  (module.def("wrap_sparse_rows", &wrap_sparse_rows<Id, Counts>, py::arg("offsets"),
              py::arg("words").noconvert(), py::arg("counts").noconvert(), py::arg("n_words")),
   ...);
}

BoundSource to_corpus(const BoundSource& self, Index n_threads) {
  const Workers workers = make_interruptible_workers(n_threads);
  BoundSource bound;
  const py::gil_scoped_release gil_release;
  bound.source = std::make_unique<Corpus>(*self.source, workers);
  return bound;
}

BoundSource select_rows(const BoundSource& self, const Array<std::int64_t>& rows) {
  check_rows(rows, self.get_corpus());
  BoundSource bound;
  bound.source = std::make_unique<Corpus>(self.get_corpus(), rows.data(), rows.size());
  return bound;
}

Array<std::int64_t> get_offsets(const BoundSource& self) {
  const Corpus& corpus = self.get_corpus();
  Array<std::int64_t> offsets(corpus.size() + 1);
  std::int64_t* out = offsets.mutable_data();
  out[0] = 0;
  for (Index row = 0; row < corpus.size(); ++row) out[row + 1] = out[row] + corpus[row].length;
  return offsets;
}

py::tuple to_arrays(const BoundSource& self, Index n_threads) {
  const Workers workers = make_interruptible_workers(n_threads);
  const Corpus& corpus = self.get_corpus();
  const Array<std::int64_t> offsets = get_offsets(self);
  Array<WordId> words(offsets.at(corpus.size()));
  Array<float> counts(words.size());
  {
    const py::gil_scoped_release gil_release;
    corpus.copy_to(offsets.data(), words.mutable_data(), counts.mutable_data(), workers);
  }
  return py::make_tuple(counts, words, offsets);
}

Array<double> compute_source_word_statistics(const BoundSource& self, bool log_counts,
                                             Index n_threads) {
  const Workers workers = make_interruptible_workers(n_threads);
  const Corpus& corpus = self.get_corpus();
  Array<double> result({Index{2}, corpus.n_words()});
  double* out = result.mutable_data();
  std::fill_n(out, result.size(), 0.0);
  const py::gil_scoped_release gil_release;
  compute_word_statistics(corpus, log_counts, out, out + corpus.n_words(), workers);
  return result;
}

Array<std::uint64_t> compute_source_fingerprints(const BoundSource& self, Index n_threads) {
  const Workers workers = make_interruptible_workers(n_threads);
  const Corpus& corpus = self.get_corpus();
  Array<std::uint64_t> result(corpus.size());
  std::uint64_t* out = result.mutable_data();
  {
    const py::gil_scoped_release gil_release;
    compute_fingerprints(corpus, out, workers);
  }
  return result;
}

}  // namespace

void bind_source(py::module_& module) {
  using namespace py::literals;
  py::class_<BoundSource>(module, "Source")
      .def("__len__", [](const BoundSource& self) { return self.source->size(); })
      .def_property_readonly("n_words",
                             [](const BoundSource& self) { return self.source->n_words(); })
      .def("to_corpus", &to_corpus, py::keep_alive<0, 1>(), "n_threads"_a)
      .def("select_rows", &select_rows, py::keep_alive<0, 1>(), "rows"_a)
      .def("get_offsets", &get_offsets)
      .def("to_arrays", &to_arrays, "n_threads"_a)
      .def("compute_fingerprints", &compute_source_fingerprints, "n_threads"_a)
      .def("compute_word_statistics", &compute_source_word_statistics, "log_counts"_a,
           "n_threads"_a);
  bind_sparse_rows<std::int32_t, std::int64_t, double, float, std::int32_t>(module);
  bind_sparse_rows<std::int64_t, std::int64_t, double, float, std::int32_t>(module);
}

}  // namespace bplda::python
