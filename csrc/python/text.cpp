
#include "python/bindings.h"
#include "python/texts.h"
#include "text/fingerprint.h"
#include "text/vocabulary_builder.h"

namespace bplda::python {
namespace {

template <class T>
std::vector<T> to_vector(const Array<T>& array) {
  return {array.data(), array.data() + array.size()};
}

WordList to_word_list(const Array<std::uint8_t>& bytes, const Array<std::int64_t>& offsets) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size(), offsets.data(),
          offsets.size() - 1};
}

Array<std::int64_t> to_array(const std::vector<std::int64_t>& values) {
  return Array<std::int64_t>(static_cast<Index>(values.size()), values.data());
}

py::tuple to_arrays(const WordList& words) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(words.bytes());
  return py::make_tuple(Array<std::uint8_t>(words.offsets().back(), bytes),
                        to_array(words.offsets()));
}

std::shared_ptr<Vocabulary> make_vocabulary(const Array<std::uint8_t>& bytes,
                                            const Array<std::int64_t>& offsets,
                                            const std::shared_ptr<CharacterTables>& tables) {
  return std::make_shared<Vocabulary>(to_word_list(bytes, offsets), tables);
}

Array<WordId> find_terms(const Vocabulary& vocabulary, const Array<std::uint8_t>& bytes,
                         const Array<std::int64_t>& offsets) {
  const WordList terms = to_word_list(bytes, offsets);
  Array<WordId> word_ids(terms.size());
  WordId* out = word_ids.mutable_data();
  for (Index i = 0; i < terms.size(); ++i) out[i] = vocabulary.find_term(terms[i]);
  return word_ids;
}

void add_texts(WordFrequencyCounter& counter, const py::tuple& strings, Index n_threads) {
  const Workers workers = make_interruptible_workers(n_threads);
  const std::vector<Text> texts = get_text_views(strings);
  const py::gil_scoped_release gil_release;
  counter.add_texts(texts.data(), static_cast<Index>(texts.size()), workers);
}

void merge_counts(WordFrequencyCounter& counter, const Array<std::uint8_t>& bytes,
                  const Array<std::int64_t>& offsets, const Array<std::int64_t>& document_counts,
                  const Array<std::int64_t>& occurrence_counts, Index n_texts) {
  const WordList words = to_word_list(bytes, offsets);
  check_argument(document_counts.size() == words.size() && occurrence_counts.size() == words.size(),
                 "document_counts has ", document_counts.size(),
                 " elements and occurrence_counts has ", occurrence_counts.size(), ", expected ",
                 words.size());
  counter.merge_counts(words, document_counts.data(), occurrence_counts.data(), n_texts);
}

BoundSource wrap_texts(const Vocabulary& vocabulary, const py::tuple& strings) {
  BoundSource bound;
  bound.keep_alive_object(strings);
  bound.texts = get_text_views(strings);
  bound.source = std::make_unique<TextSource>(vocabulary, bound.texts.data(), bound.texts.size());
  return bound;
}

std::pair<std::shared_ptr<Vocabulary>, BoundSource> bind_counted_texts(CountedTexts counted) {
  BoundSource bound;
  bound.source = std::move(counted.corpus);
  return {counted.vocabulary, std::move(bound)};
}

std::pair<std::shared_ptr<Vocabulary>, BoundSource> build_vocabulary_from_texts(
    const py::tuple& strings, const std::shared_ptr<CharacterTables>& tables,
    std::int64_t min_document_count, std::int64_t max_document_count, Index max_terms, bool bigrams,
    bool drop_frequent, const py::tuple& stop_words, const py::tuple& protected_words,
    Index n_threads, const WordFrequencyCounter* corpus_frequencies) {
  check_argument(max_terms > 0, "max_terms=", max_terms, " must be positive");
  const Workers workers = make_interruptible_workers(n_threads);
  const std::vector<Text> texts = get_text_views(strings);
  const VocabularyOptions options{min_document_count,
                                  max_document_count,
                                  max_terms,
                                  bigrams,
                                  drop_frequent,
                                  get_text_views(stop_words),
                                  get_text_views(protected_words)};
  const py::gil_scoped_release gil_release;
  return bind_counted_texts(build_vocabulary(texts.data(), static_cast<Index>(texts.size()), tables,
                                             options, workers, corpus_frequencies));
}

std::pair<std::shared_ptr<Vocabulary>, BoundSource> extend_from_texts(
    const std::shared_ptr<Vocabulary>& parent, const py::tuple& strings,
    std::int64_t min_document_count, Index max_terms, bool bigrams, const py::tuple& stop_words,
    Index n_threads) {
  const Workers workers = make_interruptible_workers(n_threads);
  const std::vector<Text> texts = get_text_views(strings);
  const VocabularyOptions options{min_document_count,         INT64_MAX, max_terms, bigrams, false,
                                  get_text_views(stop_words), {}};
  const py::gil_scoped_release gil_release;
  return bind_counted_texts(
      extend_vocabulary(parent, texts.data(), static_cast<Index>(texts.size()), options, workers));
}

py::list decode_word_ids(const Vocabulary& vocabulary, const Array<std::int64_t>& word_ids) {
  py::list words;
  for (Index i = 0; i < word_ids.size(); ++i) {
    const std::int64_t word_id = word_ids.data()[i];
    check_argument(word_id >= 0 && word_id < vocabulary.terms().size(), "word id ", word_id,
                   " is outside the vocabulary of ", vocabulary.terms().size(), " terms");
    const std::string_view word = vocabulary.terms()[word_id];
    PyObject* decoded =
        PyUnicode_DecodeUTF8(word.data(), static_cast<Index>(word.size()), "surrogatepass");
    if (decoded == nullptr) throw py::error_already_set();
    words.append(py::reinterpret_steal<py::str>(decoded));
  }
  return words;
}

// Python stores each string in its narrowest encoding, so equal strings have equal fingerprints.
Array<std::uint64_t> compute_text_fingerprints(const py::tuple& strings) {
  Array<std::uint64_t> result(static_cast<Index>(strings.size()));
  std::uint64_t* out = result.mutable_data();
  for (const Text& text : get_text_views(strings)) *out++ = compute_text_fingerprint(text);
  return result;
}

bool are_all_strings(const py::tuple& items) {
  return std::all_of(items.begin(), items.end(),
                     [](py::handle item) { return PyUnicode_CheckExact(item.ptr()) != 0; });
}

py::list tokenize_text(const py::str& string, const CharacterTables& tables) {
  Tokenizer& tokenizer = get_thread_tokenizer();
  const Index n = tokenizer.tokenize(get_text_views(py::make_tuple(string))[0], &tables);
  py::list tokens;
  for (Index i = 0; i < n; ++i) tokens.append(py::str(tokenizer[i].data(), tokenizer[i].size()));
  return tokens;
}

}  // namespace

void bind_text(py::module_& module) {
  using namespace py::literals;
  py::register_exception<UnknownTokenRule>(module, "UnknownTokenRule", PyExc_ValueError);
  py::class_<CharacterTables, std::shared_ptr<CharacterTables>>(module, "CharacterTables")
      .def(py::init([](const Array<std::uint16_t>& blocks, const Array<std::uint32_t>& entries,
                       const Array<std::uint32_t>& foldings,
                       const Array<std::uint64_t>& compositions, const std::string& rules) {
             return std::make_shared<CharacterTables>(to_vector(blocks), to_vector(entries),
                                                      to_vector(foldings), to_vector(compositions),
                                                      parse_token_rules(rules));
           }),
           "blocks"_a, "entries"_a, "foldings"_a, "compositions"_a, "rules"_a);
  py::class_<Vocabulary, std::shared_ptr<Vocabulary>>(module, "Vocabulary")
      .def(py::init(&make_vocabulary), "bytes"_a, "offsets"_a, "tables"_a)
      .def("__len__", [](const Vocabulary& self) { return self.terms().size(); })
      .def("get_terms", [](const Vocabulary& self) { return to_arrays(self.terms()); })
      .def("find_terms", &find_terms, "bytes"_a, "offsets"_a)
      .def("decode_word_ids", &decode_word_ids, "word_ids"_a)
      .def("has_bigrams", &Vocabulary::has_bigrams)
      .def(
          "append_terms",
          [](const Vocabulary& self, const Array<std::uint8_t>& bytes,
             const Array<std::int64_t>& offsets) {
            return std::make_shared<Vocabulary>(self, to_word_list(bytes, offsets));
          },
          "bytes"_a, "offsets"_a)
      .def("extend_from_texts", &extend_from_texts, "texts"_a, "min_document_count"_a,
           "max_terms"_a, "bigrams"_a, "stop_words"_a, "n_threads"_a)
      .def("wrap_texts", &wrap_texts, py::keep_alive<0, 1>(), "texts"_a);
  py::class_<WordFrequencyCounter>(module, "WordFrequencyCounter")
      .def(py::init([](const std::shared_ptr<CharacterTables>& tables, Index capacity) {
             check_argument(capacity > 0, "capacity=", capacity, " must be positive");
             return WordFrequencyCounter(tables, capacity);
           }),
           "tables"_a, "capacity"_a)
      .def("add_texts", &add_texts, "texts"_a, "n_threads"_a)
      .def("merge_counts", &merge_counts, "bytes"_a, "offsets"_a, "document_counts"_a,
           "occurrence_counts"_a, "n_texts"_a)
      .def("get_words",
           [](const WordFrequencyCounter& self) { return to_arrays(self.words().words); })
      .def("get_document_counts",
           [](const WordFrequencyCounter& self) { return to_array(self.document_counts()); })
      .def("get_occurrence_counts",
           [](const WordFrequencyCounter& self) { return to_array(self.occurrence_counts()); })
      .def_property_readonly("n_texts", &WordFrequencyCounter::n_texts);
  module.def("build_vocabulary", &build_vocabulary_from_texts, "texts"_a, "tables"_a,
             "min_document_count"_a, "max_document_count"_a, "max_terms"_a, "bigrams"_a,
             "drop_frequent"_a, "stop_words"_a, "protected_words"_a, "n_threads"_a,
             "corpus_frequencies"_a = py::none());
  module.def("compute_text_fingerprints", &compute_text_fingerprints, "texts"_a);
  module.def("are_all_strings", &are_all_strings, "items"_a);
  module.def("tokenize_text", &tokenize_text, "text"_a, "tables"_a);
}

}  // namespace bplda::python
