#include "capi/scoring.h"

#include <cstring>

#include "capi/errors.h"
#include "core/sparse_rows.h"
#include "simd/float_mode.h"

namespace bplda::capi {
namespace {

[[noreturn]] void throw_row_error(Index row, const std::string& problem) {
  throw std::invalid_argument("Row " + std::to_string(row) + ": " + problem + ".");
}

// Returns the offset of the first malformed character, or `length` if there is none.
Index find_invalid_utf8(const std::uint8_t* bytes, Index length) {
  constexpr Index kChunkBytes = 32;
  for (Index offset = 0; offset < length;) {
    const Index end = std::min(offset + kChunkBytes, length);
    if (end - offset == kChunkBytes) {
      std::uint64_t words[kChunkBytes / 8];
      std::memcpy(words, bytes + offset, kChunkBytes);
      if (((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080U) == 0) offset = end;
    }
    while (offset < end) {
      const Index start = offset;
      if (read_utf8(bytes, length, offset) == kReplacementCharacter && offset == start + 1)
        return start;
    }
  }
  return length;
}

// A view on a caller's texts or null-separated tokens, validated row by row in `read`.
class StringSource final : public Source {
 public:
  StringSource(const Vocabulary& vocabulary, bplda_input input_type, const char* bytes,
               const RowOffsets& rows)
      : Source(rows.size, vocabulary.terms().size()),
        vocabulary_(vocabulary),
        input_type_(input_type),
        bytes_(reinterpret_cast<const std::uint8_t*>(bytes)),
        offsets_(rows.offsets) {}

  [[nodiscard]] Document read(Index row) const override {
    const Index length = offsets_[row + 1] - offsets_[row];
    if (length == 0) return {};
    if (length > kMaxTextLength) {
      throw_row_error(row, "it has " + std::to_string(length) + " bytes; the limit is " +
                               std::to_string(kMaxTextLength));
    }
    const std::uint8_t* text = bytes_ + offsets_[row];
    if (const Index end = find_invalid_utf8(text, length); end < length) {
      throw_row_error(row, "it is not UTF-8 at byte " + std::to_string(end));
    }
    if (input_type_ == BPLDA_INPUT_TOKENS && std::memchr(text, kSpaceByte, length) != nullptr) {
      throw_row_error(row, "a token contains the control character U+0001");
    }
    return vocabulary_.count_terms(Text{text, length, Encoding::kUtf8});
  }

 private:
  const Vocabulary& vocabulary_;
  bplda_input input_type_;
  const std::uint8_t* bytes_;
  const std::int64_t* offsets_;
};

void check_rows(const RowOffsets& rows, bool has_data) {
  if (rows.size == 0) return;
  check_argument(rows.offsets != nullptr, "offsets is NULL.");
  for (Index row = 0; row < rows.size; ++row) {
    if (rows.offsets[row] < 0 || rows.offsets[row + 1] < rows.offsets[row]) {
      throw_row_error(row, "its offsets are negative or out of order");
    }
  }
  check_argument(has_data || rows.offsets[rows.size] == 0,
                 "The document data is NULL, but its size is ", rows.offsets[rows.size], ".");
}

// Thread-local workspaces are destroyed before the last exit handlers, such as those of atexit,
// run. Throws std::runtime_error if called from one of those.
Buffer<double>& get_thread_outputs() {
  thread_local bool is_destroyed = false;
  struct Outputs {
    Buffer<double> values;
    ~Outputs() { is_destroyed = true; }
  };
  if (is_destroyed)
    throw std::runtime_error(
        "Cannot score: this thread is exiting, and its workspace has been freed.");
  thread_local Outputs outputs;
  return outputs.values;
}

// Applies the same decision rule as Python's `predict`.
void write_predicted_classes(const Description& description, const double* probabilities, Index n,
                             Index row, const bplda_results& results) {
  const Index best_class = std::max_element(probabilities, probabilities + n) - probabilities;
  if (results.best_class != nullptr)
    results.best_class[row] = static_cast<std::int32_t>(best_class);
  if (results.labels == nullptr) return;
  const bool is_multilabel = description.task == BPLDA_TASK_LABELS;
  std::uint8_t* labels = results.labels + row * n;
  for (Index c = 0; c < n; ++c) labels[c] = is_multilabel && probabilities[c] > 0.5 ? 1 : 0;
  if (!is_multilabel || description.always_labeled) labels[best_class] = 1;
}

void score_source(const SavedModel& model, const Source& source, const bplda_results& results) {
  const Index n_outputs = model.weights().n_outputs;
  const bool needs_classes = results.best_class != nullptr || results.labels != nullptr;
  check_argument(!needs_classes || !model.description().class_names.empty(),
                 "This model is not a classifier, so best_class and labels must be NULL.");
  check_argument(results.outputs == nullptr || n_outputs > 0,
                 "This model has only topics, so outputs must be NULL.");
  double* const scratch_outputs = get_thread_outputs().reserve(n_outputs);
  const KernelFloatMode mode;
  for (Index row = 0; row < source.size(); ++row) {
    const auto get_row = [&](double* table, Index width) {
      return table != nullptr ? table + row * width : nullptr;
    };
    Predictions out{get_row(results.topic_shares, model.weights().n_topics),
                    get_row(results.outputs, n_outputs), get_row(results.n_known, 1)};
    if (needs_classes && out.outputs == nullptr) out.outputs = scratch_outputs;
    model.predictor().predict_document(source.read(row), 0, out);
    if (needs_classes)
      write_predicted_classes(model.description(), out.outputs, n_outputs, row, results);
  }
}

}  // namespace

void score_strings(const SavedModel& model, bplda_input input_type, const char* bytes,
                   const RowOffsets& rows, const bplda_results& results) {
  const Vocabulary* vocabulary = model.vocabulary();
  check_argument(vocabulary != nullptr,
                 "This model was fitted on a count matrix, so it has no vocabulary. Pass counts.");
  check_argument(input_type == BPLDA_INPUT_TOKENS || vocabulary->tables() != nullptr,
                 "This model was not fitted on raw text, so it has no tokenizer. "
                 "Pass tokens or counts.");
  check_argument(input_type == BPLDA_INPUT_TEXT || !model.has_bigrams(),
                 "This model was fitted on raw text and has bigrams, which token input omits. "
                 "Pass text.");
  check_rows(rows, bytes != nullptr);
  score_source(model, StringSource(*vocabulary, input_type, bytes, rows), results);
}

void score_counts(const SavedModel& model, const WordId* words, const float* counts,
                  const RowOffsets& rows, const bplda_results& results) {
  check_rows(rows, words != nullptr && counts != nullptr);
  const Index n_entries = rows.size > 0 ? rows.offsets[rows.size] : 0;
  const SparseRows<WordId, float> source(rows.offsets, rows.size, words, counts, n_entries,
                                         model.weights().n_words);
  score_source(model, source, results);
}

}  // namespace bplda::capi
