// A C++17 wrapper for bplda.h, which documents the behavior. Failures throw bplda::Error.
#ifndef BPLDA_BPLDA_HPP
#define BPLDA_BPLDA_HPP

#include <bplda/bplda.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace bplda {
inline namespace v1 {  // avoids collisions with the static library's internal names

class Error : public std::runtime_error {
 public:
  Error(bplda_status status, const char* message) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] bplda_status status() const noexcept { return status_; }

 private:
  bplda_status status_;
};

// One document's results. Fields that do not apply to the model's task are empty, or -1.
struct Prediction {
  int32_t best_class = -1;
  std::vector<uint8_t> labels;
  std::vector<double> outputs;
  std::vector<double> topic_shares;
  double n_known = 0;
};

// Copies share one immutable model, which is freed with the last of them.
class Model {
 public:
  explicit Model(const std::string& path) {
    if (path.find('\0') != std::string::npos) {
      throw Error(BPLDA_ERROR_ARGUMENT, "path contains a null byte.");
    }
    load_model(bplda_load, path.c_str());
  }
  static Model from_memory(const void* bytes, size_t size) {
    Model model;
    model.load_model(bplda_load_memory, bytes, size);
    return model;
  }

  // For the C functions, such as those that take batches.
  [[nodiscard]] const bplda_model* get() const noexcept { return model_.get(); }

  [[nodiscard]] bplda_task task() const noexcept { return bplda_model_task(get()); }
  [[nodiscard]] bplda_input input() const noexcept { return bplda_model_input(get()); }
  [[nodiscard]] int32_t n_words() const noexcept { return bplda_n_words(get()); }
  [[nodiscard]] int32_t n_topics() const noexcept { return bplda_n_topics(get()); }
  [[nodiscard]] int32_t n_outputs() const noexcept { return bplda_n_outputs(get()); }

  // Names have the model's lifetime, and are empty if absent.
  [[nodiscard]] std::string_view class_name(int32_t i) const {
    return get_name(bplda_class_name, i);
  }
  [[nodiscard]] std::string_view topic_name(int32_t i) const {
    return get_name(bplda_topic_name, i);
  }
  [[nodiscard]] std::string_view word(int32_t i) const { return get_name(bplda_word, i); }

  // The ids of at most `n` words.
  [[nodiscard]] std::vector<int32_t> top_words(int32_t topic, int32_t n = 10,
                                               double relevance = 1) const {
    n = (std::min)(n, n_words());
    std::vector<int32_t> words(n > 0 ? static_cast<size_t>(n) : 0);
    call_checked(bplda_top_words, get(), topic, relevance, n, words.data());
    return words;
  }

  // Passing a previous result as `recycled`, with std::move, reuses its buffers.
  [[nodiscard]] Prediction predict_text(std::string_view text, Prediction recycled = {}) const {
    fill_prediction(recycled, bplda_predict_text, text.data(), text.size());
    return recycled;
  }

  // Unlike the other two, this allocates in order to join the tokens.
  [[nodiscard]] Prediction predict_tokens(const std::vector<std::string>& tokens,
                                          Prediction recycled = {}) const {
    std::string joined;
    for (const std::string& token : tokens) {
      if (token.find('\0') != std::string::npos) {
        throw Error(BPLDA_ERROR_ARGUMENT, "tokens contains a token with a null byte.");
      }
      joined.append(token).push_back('\0');
    }
    fill_prediction(recycled, bplda_predict_tokens, joined.data(), joined.size());
    return recycled;
  }

  [[nodiscard]] Prediction predict_counts(const std::vector<int32_t>& words,
                                          const std::vector<float>& counts,
                                          Prediction recycled = {}) const {
    if (words.size() != counts.size()) {
      throw Error(BPLDA_ERROR_ARGUMENT,
                  ("words has " + std::to_string(words.size()) + " elements, but counts has " +
                   std::to_string(counts.size()) + ".")
                      .c_str());
    }
    fill_prediction(recycled, bplda_predict_counts, words.data(), counts.data(), words.size());
    return recycled;
  }

 private:
  Model() = default;

  template <class Function, class... Arguments>
  static void call_checked(Function function, Arguments... arguments) {
    bplda_error error;
    const bplda_status status = function(arguments..., &error);
    if (status != BPLDA_OK) throw Error(status, error.message);
  }

  template <class Function, class... Arguments>
  void load_model(Function function, Arguments... arguments) {
    bplda_model* model = nullptr;
    call_checked(function, arguments..., &model);
    model_.reset(model, bplda_free);
  }

  template <class Function, class... Arguments>
  void fill_prediction(Prediction& out, Function function, Arguments... arguments) const {
    const bool is_classifier = task() == BPLDA_TASK_CLASSES || task() == BPLDA_TASK_LABELS;
    out.best_class = -1;
    out.outputs.resize(static_cast<size_t>(n_outputs()));
    out.labels.resize(is_classifier ? out.outputs.size() : 0);
    out.topic_shares.resize(static_cast<size_t>(n_topics()));
    const bplda_results results{
        is_classifier ? &out.best_class : nullptr, is_classifier ? out.labels.data() : nullptr,
        out.outputs.empty() ? nullptr : out.outputs.data(), out.topic_shares.data(), &out.n_known};
    call_checked(function, get(), arguments..., &results);
  }

  std::string_view get_name(const char* (*function)(const bplda_model*, int32_t, size_t*),
                            int32_t index) const {
    size_t size = 0;
    const char* text = function(get(), index, &size);
    return {text, size};
  }

  std::shared_ptr<bplda_model> model_;
};

}  // namespace v1
}  // namespace bplda

#endif
