// The exported functions. They only validate arguments and translate exceptions to status codes.
#include "bplda/bplda.h"

#include <cfenv>
#include <cstdio>
#include <limits>

#include "capi/errors.h"
#include "capi/scoring.h"

using bplda::check_argument;
using bplda::Index;
using namespace bplda::capi;

struct bplda_model : SavedModel {
  using SavedModel::SavedModel;
};

namespace {

// Scope guard for the default floating-point environment, which Python uses. It costs more than
// KernelFloatMode, but also applies to the C library's number parsing and math functions.
class DefaultFloatState {
 public:
  DefaultFloatState() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatState() { std::fesetenv(&saved_); }
  DefaultFloatState(const DefaultFloatState&) = delete;
  DefaultFloatState& operator=(const DefaultFloatState&) = delete;

 private:
  std::fenv_t saved_{};
};

// Appends `path` to the message, so that truncation removes a long path and not the cause.
template <class Work>
bplda_status translate_exceptions(bplda_error* error, const Work& work,
                                  const char* path = nullptr) noexcept {
  const auto report_error = [&](bplda_status status, const char* message) {
    if (error == nullptr) return status;
    std::snprintf(error->message, sizeof error->message, "%s%s%s", message, path ? " Path: " : "",
                  path ? path : "");
    return status;
  };
  try {
    work();
    return BPLDA_OK;
  } catch (const InvalidModelFile& exception) {
    return report_error(exception.status, exception.what());
  } catch (const std::invalid_argument& exception) {
    return report_error(BPLDA_ERROR_ARGUMENT, exception.what());
  } catch (const std::bad_alloc&) {
    return report_error(BPLDA_ERROR_MEMORY, "Out of memory.");
  } catch (const std::exception& exception) {
    return report_error(BPLDA_ERROR_OTHER, exception.what());
  }
}

Index convert_size(size_t size) {
  check_argument(size <= std::numeric_limits<Index>::max() / 8, "The size ", size,
                 " is too large.");
  return static_cast<Index>(size);
}

const SavedModel& dereference_argument(const bplda_model* model) {
  check_argument(model != nullptr, "model is NULL.");
  return *model;
}

const bplda_results& dereference_argument(const bplda_results* results) {
  check_argument(results != nullptr, "results is NULL.");
  return *results;
}

template <class OpenInput>
void load_model(bplda_model** model, const OpenInput& open_input) {
  check_argument(model != nullptr, "The output pointer model is NULL.");
  *model = nullptr;
  const DefaultFloatState state;
  *model = std::make_unique<bplda_model>(open_input()).release();
}

const char* export_string(std::string_view name, size_t* size) {
  if (size != nullptr) *size = name.size();
  return name.data();
}

std::string_view get_name(const NameList& names, int32_t index) {
  if (index < 0 || index >= static_cast<Index>(names.size())) return {};
  const std::optional<std::string>& name = names[index];
  return name ? std::string_view(*name) : std::string_view();
}

}  // namespace

const char* bplda_version(void) { return BPLDA_VERSION; }

bplda_status bplda_load(const char* path, bplda_model** model, bplda_error* error) {
  const auto open_input = [&] {
    check_argument(path != nullptr, "path is NULL.");
    return open_file(path);
  };
  return translate_exceptions(error, [&] { load_model(model, open_input); }, path);
}

bplda_status bplda_load_memory(const void* bytes, size_t size, bplda_model** model,
                               bplda_error* error) {
  const auto open_input = [&] {
    check_argument(bytes != nullptr || size == 0, "bytes is NULL, but size=", size, ".");
    return open_memory(bytes, convert_size(size));
  };
  return translate_exceptions(error, [&] { load_model(model, open_input); });
}

void bplda_free(bplda_model* model) { delete model; }

bplda_task bplda_model_task(const bplda_model* model) {
  return model ? model->description().task : BPLDA_TASK_TOPICS;
}

bplda_input bplda_model_input(const bplda_model* model) {
  if (!model || !model->vocabulary()) return BPLDA_INPUT_COUNTS;
  return model->vocabulary()->tables() ? BPLDA_INPUT_TEXT : BPLDA_INPUT_TOKENS;
}

int32_t bplda_n_words(const bplda_model* model) { return model ? model->weights().n_words : 0; }
int32_t bplda_n_topics(const bplda_model* model) { return model ? model->weights().n_topics : 0; }
int32_t bplda_n_outputs(const bplda_model* model) { return model ? model->weights().n_outputs : 0; }

const char* bplda_class_name(const bplda_model* model, int32_t output, size_t* size) {
  if (!model) return export_string({}, size);
  return export_string(get_name(model->description().class_names, output), size);
}

const char* bplda_topic_name(const bplda_model* model, int32_t topic, size_t* size) {
  if (!model) return export_string({}, size);
  return export_string(get_name(model->description().topic_names, topic), size);
}

const char* bplda_word(const bplda_model* model, int32_t word, size_t* size) {
  const bool is_valid = model && model->vocabulary() && word >= 0 && word < bplda_n_words(model);
  return export_string(is_valid ? model->get_word(word) : std::string_view(), size);
}

bplda_status bplda_top_words(const bplda_model* model, int32_t topic, double relevance, int32_t n,
                             int32_t* words, bplda_error* error) {
  const DefaultFloatState state;
  return translate_exceptions(error, [&] {
    const SavedModel& saved_model = dereference_argument(model);
    check_argument(topic >= 0 && topic < saved_model.weights().n_topics, "topic=", topic,
                   " is outside the range [0, ", saved_model.weights().n_topics, ").");
    check_argument(relevance >= 0 && relevance <= 1, "relevance=", relevance,
                   " is outside the range [0, 1].");
    check_argument(n >= 0 && n <= saved_model.weights().n_words, "n=", n,
                   " is outside the range [0, ", saved_model.weights().n_words, "].");
    check_argument(words != nullptr || n == 0, "words is NULL, but n=", n, ".");
    saved_model.find_top_words(topic, relevance, n, words);
  });
}

bplda_status bplda_predict_text(const bplda_model* model, const char* text, size_t size,
                                const bplda_results* results, bplda_error* error) {
  return translate_exceptions(error, [&] {
    const int64_t offsets[] = {0, convert_size(size)};
    score_strings(dereference_argument(model), BPLDA_INPUT_TEXT, text, {offsets, 1},
                  dereference_argument(results));
  });
}

bplda_status bplda_predict_tokens(const bplda_model* model, const char* tokens, size_t size,
                                  const bplda_results* results, bplda_error* error) {
  return translate_exceptions(error, [&] {
    const int64_t offsets[] = {0, convert_size(size)};
    score_strings(dereference_argument(model), BPLDA_INPUT_TOKENS, tokens, {offsets, 1},
                  dereference_argument(results));
  });
}

bplda_status bplda_predict_counts(const bplda_model* model, const int32_t* words,
                                  const float* counts, size_t size, const bplda_results* results,
                                  bplda_error* error) {
  return translate_exceptions(error, [&] {
    const int64_t offsets[] = {0, convert_size(size)};
    score_counts(dereference_argument(model), words, counts, {offsets, 1},
                 dereference_argument(results));
  });
}

bplda_status bplda_predict_text_batch(const bplda_model* model, const char* texts,
                                      const int64_t* offsets, size_t n_documents,
                                      const bplda_results* results, bplda_error* error) {
  return translate_exceptions(error, [&] {
    const RowOffsets rows{offsets, convert_size(n_documents)};
    score_strings(dereference_argument(model), BPLDA_INPUT_TEXT, texts, rows,
                  dereference_argument(results));
  });
}

bplda_status bplda_predict_tokens_batch(const bplda_model* model, const char* tokens,
                                        const int64_t* offsets, size_t n_documents,
                                        const bplda_results* results, bplda_error* error) {
  return translate_exceptions(error, [&] {
    const RowOffsets rows{offsets, convert_size(n_documents)};
    score_strings(dereference_argument(model), BPLDA_INPUT_TOKENS, tokens, rows,
                  dereference_argument(results));
  });
}

bplda_status bplda_predict_counts_batch(const bplda_model* model, const int32_t* words,
                                        const float* counts, const int64_t* offsets,
                                        size_t n_documents, const bplda_results* results,
                                        bplda_error* error) {
  return translate_exceptions(error, [&] {
    score_counts(dereference_argument(model), words, counts, {offsets, convert_size(n_documents)},
                 dereference_argument(results));
  });
}
