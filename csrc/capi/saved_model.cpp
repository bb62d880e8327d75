#include "capi/saved_model.h"

#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>

#include "capi/errors.h"
#include "core/active_kernel.h"

namespace bplda::capi {
namespace {

constexpr const char* kWeightArrays[] = {"topic_word",    "column_scale",   "word_weights",
                                         "prior",         "coef",           "mean_proportions",
                                         "mean_outputs",  "output_offsets", "output_scales",
                                         "output_bounds", "short_prior"};
constexpr const char* kTextArrays[] = {
    "words.bytes",         "words.offsets",           "characters.blocks", "characters.entries",
    "characters.foldings", "characters.compositions", "characters.rules"};

bool is_needed(const std::string& name) {
  const auto is_in = [&](const auto& names) {
    return std::find(std::begin(names), std::end(names), name) != std::end(names);
  };
  return is_in(kWeightArrays) || is_in(kTextArrays);
}

template <class Real>
const Real* get_finite_array(const ModelFile& file, const std::string& name,
                             const std::vector<Index>& shape) {
  const auto* values =
      static_cast<const Real*>(file.get_data(name, sizeof(Real) == 4 ? "F32" : "F64", shape));
  const Index size = std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies<>());
  // 0 * x is NaN only if x is not finite. Independent accumulators let the loop vectorize.
  constexpr Index kAccumulators = 32;
  Real sums[kAccumulators] = {};
  Index i = 0;
  for (; i + kAccumulators <= size; i += kAccumulators) {
    for (Index j = 0; j < kAccumulators; ++j) sums[j] += values[i + j] * 0;
  }
  for (; i < size; ++i) sums[0] += values[i] * 0;
  if (std::accumulate(sums, sums + kAccumulators, Real{0}) != 0)
    throw std::invalid_argument(name + " has a value that is not finite");
  return values;
}

template <class T>
std::vector<T> copy_table(const ModelFile& file, const std::string& name, const char* type) {
  const Index length = file.get_length(name);
  const auto* values = static_cast<const T*>(file.get_data(name, type, {length}));
  return {values, values + length};
}

TokenRules read_token_rules(const ModelFile& file) try {
  if (!file.has_prefix("characters.rules")) return {};
  const std::vector<char> names = copy_table<char>(file, "characters.rules", "U8");
  return parse_token_rules({names.data(), names.size()});
} catch (const UnknownTokenRule& error) {
  throw InvalidModelFile(BPLDA_ERROR_VERSION, error.what() + std::string(" Upgrade libbplda."));
}

std::shared_ptr<const CharacterTables> read_character_tables(const ModelFile& file) {
  if (!file.has_prefix("characters.")) return nullptr;
  return std::make_shared<CharacterTables>(
      copy_table<std::uint16_t>(file, "characters.blocks", "U16"),
      copy_table<std::uint32_t>(file, "characters.entries", "U32"),
      copy_table<std::uint32_t>(file, "characters.foldings", "U32"),
      copy_table<std::uint64_t>(file, "characters.compositions", "U64"), read_token_rules(file));
}

}  // namespace

SavedModel::SavedModel(const Input& input) : file_(input, check_version, is_needed) {
  predictor_.kernel = &get_kernel(get_default_instruction_set());
  try {
    description_ = parse_description(file_.description());
    read_weights();
    if (file_.has_prefix("words.") || file_.has_prefix("characters.")) read_vocabulary();
  } catch (const std::invalid_argument& error) {
    throw_invalid_model(std::string("inconsistent (") + error.what() + ")");
  }
}

void SavedModel::read_weights() {
  constexpr Index kMaxCount = std::numeric_limits<std::int32_t>::max();
  const Index n_words = description_.n_words;
  const Index n_topics = file_.get_length("mean_proportions");
  const Index n_outputs = file_.get_length("mean_outputs");
  const Index stride = round_up_to_padding(n_topics);
  const auto n_classes = static_cast<Index>(description_.class_names.size());
  const auto n_names = static_cast<Index>(description_.topic_names.size());
  const bplda_task task = description_.task;
  check_argument(n_topics > 0 && n_topics <= kMaxCount, "n_topics=", n_topics, " is out of range");
  check_argument((task == BPLDA_TASK_TOPICS) == (n_outputs == 0) && n_outputs <= kMaxCount,
                 "n_outputs=", n_outputs, " is not valid for its head");
  check_argument(task == BPLDA_TASK_VALUES || n_classes == n_outputs, "it has ", n_classes,
                 " classes but ", n_outputs, " outputs");
  check_argument(n_names == 0 || n_names == n_topics, "it has ", n_topics, " topics but ", n_names,
                 " topic names");
  predictor_.model = {description_.settings,
                      n_words,
                      n_topics,
                      n_outputs,
                      stride,
                      get_finite_array<float>(file_, "topic_word", {n_words, stride}),
                      get_finite_array<float>(file_, "column_scale", {stride}),
                      get_finite_array<float>(file_, "word_weights", {n_words}),
                      get_finite_array<float>(file_, "prior", {stride}),
                      get_finite_array<float>(file_, "coef", {n_outputs, stride})};
  predictor_.mean_proportions = get_finite_array<double>(file_, "mean_proportions", {n_topics});
  predictor_.mean_outputs = get_finite_array<double>(file_, "mean_outputs", {n_outputs});
  predictor_.output_offsets = get_finite_array<double>(file_, "output_offsets", {n_outputs});
  predictor_.output_scales = get_finite_array<double>(file_, "output_scales", {n_outputs});
  if (file_.has_prefix("output_bounds"))
    predictor_.output_bounds = get_finite_array<double>(file_, "output_bounds", {n_outputs, 2});
  if (file_.has_prefix("short_prior"))
    predictor_.short_prior = get_finite_array<float>(file_, "short_prior", {stride});
}

void SavedModel::read_vocabulary() {
  const Index n_words = description_.n_words;
  const Index n_bytes = file_.get_length("words.bytes");
  const auto* bytes = static_cast<const char*>(file_.get_data("words.bytes", "U8", {n_bytes}));
  const auto* offsets =
      static_cast<const std::int64_t*>(file_.get_data("words.offsets", "I64", {n_words + 1}));
  const Vocabulary& vocabulary =
      vocabulary_.emplace(WordList(bytes, n_bytes, offsets, n_words), read_character_tables(file_));
  has_bigrams_ = vocabulary.tables() != nullptr && std::memchr(bytes, ' ', n_bytes) != nullptr;
  constexpr Index kCopySize = 16;  // bytes readable from any word; most words are shorter
  const WordList& terms = vocabulary.terms();
  char* terminated = terminated_words_.reserve(n_bytes + n_words + kCopySize);
  for (Index id = 0; id < n_words; ++id) {
    const std::string_view word = terms[id];
    char* destination = terminated + offsets[id] + id;
    std::memcpy(destination, word.data(), kCopySize);
    if (word.size() > kCopySize) std::memcpy(destination, word.data(), word.size());
    destination[word.size()] = 0;
  }
  for (const char* name : kTextArrays) file_.discard_array(name);
}

std::string_view SavedModel::get_word(WordId id) const {
  const WordList& terms = vocabulary()->terms();
  return {terminated_words_.data() + terms.offsets()[id] + id, terms[id].size()};
}

void SavedModel::find_top_words(Index topic, double relevance, Index n, WordId* words) const {
  const Model& model = weights();
  const auto get_row = [&](Index word) { return model.topic_word + word * model.stride; };
  std::vector<double> scores(model.n_words);
  for (Index word = 0; word < model.n_words; ++word) scores[word] = get_row(word)[topic];
  if (relevance < 1) {
    std::vector<double> column_sums(model.n_topics);
    for (Index word = 0; word < model.n_words; ++word) {
      for (Index k = 0; k < model.n_topics; ++k) column_sums[k] += get_row(word)[k];
    }
    for (Index word = 0; word < model.n_words; ++word) {
      double marginal_probability = 0;
      for (Index k = 0; k < model.n_topics; ++k) {
        marginal_probability +=
            predictor_.mean_proportions[k] * (get_row(word)[k] / column_sums[k]);
      }
      const double score = scores[word] / column_sums[topic] /
                           std::pow(std::max(marginal_probability, 1e-300), 1 - relevance);
      scores[word] = std::isnan(score) ? 0 : score;  // NaN would break the ordering
    }
  }
  std::vector<WordId> ids(model.n_words);
  std::iota(ids.begin(), ids.end(), 0);
  std::partial_sort_copy(ids.begin(), ids.end(), words, words + n, [&](WordId a, WordId b) {
    return scores[a] != scores[b] ? scores[a] > scores[b] : a < b;
  });
}

}  // namespace bplda::capi
