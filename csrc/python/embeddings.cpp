#include <pybind11/stl.h>

#include "core/active_kernel.h"
#include "embeddings/glove.h"
#include "embeddings/skip_gram.h"
#include "python/bindings.h"
#include "python/texts.h"

namespace bplda::python {
namespace {

// In Python a Cooccurrence is three int32 values, the last of which has the bits of a float.
constexpr Index kEntryWidth = sizeof(Cooccurrence) / sizeof(WordId);
constexpr Index kStateWidth = sizeof(GloveRowState) / sizeof(float);

Index get_length(const py::array& array) { return array.ndim() > 0 ? array.shape(0) : 0; }

// As ArrayKeepAlive::borrow_array, but raises TypeError instead of returning null.
template <class T>
T* borrow_required_array(ArrayKeepAlive& owner, const py::array& array,
                         std::initializer_list<Index> shape, const char* name) {
  T* data = owner.borrow_array<T>(array, shape, name);
  if (data == nullptr) throw py::type_error(std::string(name) + " must not be None");
  return data;
}

VectorTables borrow_tables(ArrayKeepAlive& owner, const py::array& words, const py::array& contexts,
                           Index n_components) {
  check_argument(n_components > 0, "n_components=", n_components, " must be positive");
  const Index stride = round_up_to_padding(n_components);
  return {
      borrow_required_array<float>(owner, words, {get_length(words), stride}, "word_vectors"),
      borrow_required_array<float>(owner, contexts, {get_length(words), stride}, "context_vectors"),
      n_components, stride};
}

TokenIds borrow_tokens(ArrayKeepAlive& owner, const py::array& tokens) {
  return {borrow_required_array<const WordId>(owner, tokens, {get_length(tokens)}, "tokens"),
          get_length(tokens)};
}

const WordId* borrow_rows(ArrayKeepAlive& owner, const py::array& rows, Index n_words) {
  const auto* data = borrow_required_array<const WordId>(owner, rows, {n_words}, "rows");
  check_argument(
      std::all_of(data, data + n_words, [&](WordId row) { return row >= 0 && row < n_words; }),
      "rows contains an index outside the range [0, ", n_words, ")");
  return data;
}

Cooccurrences borrow_entries(ArrayKeepAlive& owner, const py::array& entries) {
  const Index size = get_length(entries);
  const auto* data =
      borrow_required_array<const WordId>(owner, entries, {size, kEntryWidth}, "entries");
  return {reinterpret_cast<const Cooccurrence*>(data), size};
}

void check_partition_count(Index n_partitions) {
  check_argument(n_partitions > 0 && n_partitions <= kMaxPartitions, "n_partitions=", n_partitions,
                 " is outside the range [1, ", kMaxPartitions, "]");
}

Array<WordId> encode_texts_to_array(const Vocabulary& vocabulary, const py::tuple& strings,
                                    Index n_threads) {
  const Workers workers = make_interruptible_workers(n_threads);
  const std::vector<Text> texts = get_text_views(strings);
  std::vector<std::vector<WordId>> chunks;
  {
    const py::gil_scoped_release gil_release;
    chunks = encode_texts(vocabulary, texts.data(), static_cast<Index>(texts.size()), workers);
  }
  Index size = 0;
  for (const auto& chunk : chunks) size += static_cast<Index>(chunk.size());
  Array<WordId> ids(size);
  WordId* out = ids.mutable_data();
  for (const auto& chunk : chunks) out = std::copy(chunk.begin(), chunk.end(), out);
  return ids;
}

struct BoundSkipGram : ArrayKeepAlive {
  BoundSkipGram(const py::array& words, const py::array& contexts, Index n_components,
                const py::array& token_ids, const py::array& rows,
                const py::array& keep_probabilities, const py::array& noise_weights, Index window,
                Index n_negatives, Index n_partitions, Index chunk_size, std::uint64_t seed) {
    check_argument(window > 0 && n_negatives > 0 && chunk_size > 0, "window=", window,
                   ", n_negatives=", n_negatives, " and chunk_size=", chunk_size,
                   " must be positive");
    check_partition_count(n_partitions);
    const Index n = get_length(words);
    const SkipGramWords word_parameters{
        n, borrow_rows(*this, rows, n),
        borrow_required_array<const double>(*this, keep_probabilities, {n}, "keep_probabilities"),
        borrow_required_array<const double>(*this, noise_weights, {n}, "noise_weights")};
    check_argument(std::all_of(word_parameters.noise_weights, word_parameters.noise_weights + n,
                               [](double q) { return q > 0 && q <= 1; }),
                   "noise_weights must be in (0, 1]");
    const VectorTables tables = borrow_tables(*this, words, contexts, n_components);
    const TokenIds tokens = borrow_tokens(*this, token_ids);
    const Workers workers = make_interruptible_workers(1);
    const py::gil_scoped_release gil_release;
    check_token_ids(tokens, 0, tokens.size, n, workers);
    trainer = std::make_unique<SkipGramTrainer>(
        tables, tokens, word_parameters,
        SkipGramOptions{window, n_negatives, n_partitions, chunk_size, seed},
        get_default_instruction_set());
  }

  void train_chunks(Index first, Index end, double start_rate, double stop_rate,
                    Index n_threads) const {
    check_argument(first >= 0 && first <= end, "start=", first, " and stop=", end,
                   " are not a valid chunk range");
    const Workers workers = make_interruptible_workers(n_threads);
    const py::gil_scoped_release gil_release;
    trainer->train_chunks(first, end, start_rate, stop_rate, workers);
  }

  std::unique_ptr<SkipGramTrainer> trainer;
};

struct BoundCooccurrenceCounter : ArrayKeepAlive {
  BoundCooccurrenceCounter(const py::array& token_ids, Index first, Index end,
                           const py::array& word_rows, Index window)
      : rows(borrow_rows(*this, word_rows, get_length(word_rows))) {
    const TokenIds tokens = borrow_tokens(*this, token_ids);
    check_argument(first >= 0 && first <= end && end <= tokens.size && end - first < UINT32_MAX,
                   "start=", first, " and stop=", end, " must select fewer than 2^32 of the ",
                   tokens.size, " tokens");
    check_argument(window > 0, "window=", window, " must be positive");
    const Index n_words = get_length(word_rows);
    const Workers workers = make_interruptible_workers(1);
    const py::gil_scoped_release gil_release;
    check_token_ids(tokens, first - window, end + window, n_words, workers);
    counter = std::make_unique<CooccurrenceCounter>(tokens, first, end, n_words, window);
  }

  [[nodiscard]] std::vector<Cooccurrence> count_entries(
      Index group, Index n_groups, const std::vector<py::array>& previous_counts) const {
    check_argument(group >= 0 && group < n_groups, "group=", group, " is outside the range [0, ",
                   n_groups, ")");
    ArrayKeepAlive owner;
    std::vector<Cooccurrences> runs;
    runs.reserve(previous_counts.size());
    for (const py::array& run : previous_counts) runs.push_back(borrow_entries(owner, run));
    const py::gil_scoped_release gil_release;
    return counter->count_group(group, n_groups, std::move(runs));
  }

  [[nodiscard]] Array<WordId> count_group(Index group, Index n_groups) const {
    const std::vector<Cooccurrence> entries = count_entries(group, n_groups, {});
    return Array<WordId>({static_cast<Index>(entries.size()), kEntryWidth},
                         reinterpret_cast<const WordId*>(entries.data()));
  }

  [[nodiscard]] std::pair<Array<WordId>, std::vector<Index>> finalize_group(
      Index group, Index n_groups, const std::vector<py::array>& previous_counts,
      Index n_partitions, std::uint64_t seed) const {
    check_partition_count(n_partitions);
    const std::vector<Cooccurrence> entries = count_entries(group, n_groups, previous_counts);
    Array<WordId> partitioned({static_cast<Index>(entries.size()), kEntryWidth});
    auto* out = reinterpret_cast<Cooccurrence*>(partitioned.mutable_data());
    std::vector<Index> offsets;
    {
      const py::gil_scoped_release gil_release;
      offsets = partition_entries(entries, rows, n_partitions, seed, out);
    }
    return {partitioned, offsets};
  }

  const WordId* rows;
  std::unique_ptr<CooccurrenceCounter> counter;
};

struct BoundGlove : ArrayKeepAlive {
  BoundGlove(const py::array& words, const py::array& contexts, Index n_components,
             const py::array& states, float learning_rate, float max_count, float power,
             Index partition_count)
      : tables(borrow_tables(*this, words, contexts, n_components)),
        n_words(get_length(words)),
        n_partitions(partition_count) {
    check_partition_count(n_partitions);
    auto* row_states = reinterpret_cast<GloveRowState*>(
        borrow_required_array<float>(*this, states, {2, n_words, kStateWidth}, "states"));
    step = {row_states, row_states + n_words, learning_rate, max_count, power};
  }

  void add_group(const py::array& array, std::vector<Index> offsets) {
    const auto [entries, size] = borrow_entries(*this, array);
    check_argument(static_cast<Index>(offsets.size()) == n_partitions + 1 && offsets.front() == 0 &&
                       offsets.back() == size && std::is_sorted(offsets.begin(), offsets.end()),
                   "offsets must have ", n_partitions + 1, " sorted elements from 0 to ", size);
    const auto is_valid = [n = static_cast<std::uint32_t>(n_words)](const Cooccurrence& entry) {
      return std::max<std::uint32_t>(entry.word, entry.context) < n;
    };
    check_argument(std::all_of(entries, entries + size, is_valid),
                   "entries contains a row outside the range [0, ", n_words, ")");
    groups.push_back({entries, std::move(offsets)});
  }

  void train_groups(Index n_threads) const {
    const Workers workers = make_interruptible_workers(n_threads);
    const py::gil_scoped_release gil_release;
    train_glove(tables, step, groups, n_partitions, set, workers);
  }

  VectorTables tables;
  Index n_words;
  Index n_partitions;
  GloveStep step{};
  InstructionSet set = get_default_instruction_set();
  std::vector<PartitionedGroup> groups;
};

}  // namespace

void bind_embeddings(py::module_& module) {
  using namespace py::literals;
  using py::array;
  module.def("encode_texts", &encode_texts_to_array, "vocabulary"_a, "texts"_a, "n_threads"_a);
  py::class_<BoundSkipGram>(module, "SkipGramTrainer")
      .def(py::init<array, array, Index, array, array, array, array, Index, Index, Index, Index,
                    std::uint64_t>(),
           "word_vectors"_a, "context_vectors"_a, "n_components"_a, "tokens"_a, "rows"_a,
           "keep_probabilities"_a, "noise_weights"_a, "window"_a, "n_negatives"_a, "n_partitions"_a,
           "chunk_size"_a, "seed"_a)
      .def_property_readonly("n_chunks",
                             [](const BoundSkipGram& self) { return self.trainer->n_chunks(); })
      .def("train_chunks", &BoundSkipGram::train_chunks, "start"_a, "stop"_a, "start_rate"_a,
           "stop_rate"_a, "n_threads"_a);
  py::class_<BoundCooccurrenceCounter>(module, "CooccurrenceCounter")
      .def(py::init<array, Index, Index, array, Index>(), "tokens"_a, "start"_a, "stop"_a, "rows"_a,
           "window"_a)
      .def("count_group", &BoundCooccurrenceCounter::count_group, "group"_a, "n_groups"_a)
      .def("finalize_group", &BoundCooccurrenceCounter::finalize_group, "group"_a, "n_groups"_a,
           "previous_counts"_a, "n_partitions"_a, "seed"_a);
  py::class_<BoundGlove>(module, "GloveTrainer")
      .def(py::init<array, array, Index, array, float, float, float, Index>(), "word_vectors"_a,
           "context_vectors"_a, "n_components"_a, "states"_a, "learning_rate"_a, "max_count"_a,
           "power"_a, "n_partitions"_a)
      .def("add_group", &BoundGlove::add_group, "entries"_a, "offsets"_a)
      .def("train_groups", &BoundGlove::train_groups, "n_threads"_a);
}

}  // namespace bplda::python
