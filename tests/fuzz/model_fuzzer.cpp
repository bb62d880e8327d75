// Loads arbitrary bytes, and scores documents with each model that loads.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include "bplda/bplda.hpp"
#include "capi/crc32.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace {

struct LoadStatistics {
  long n_loaded = 0;
  ~LoadStatistics() { std::fprintf(stderr, "stat::models_loaded_and_scored: %ld\n", n_loaded); }
} statistics;

std::vector<uint8_t> last_loaded;

void exercise_model(const bplda::Model& model) {
  (void)model.predict_counts({}, {});
  (void)model.predict_counts({model.n_words() - 1, 0, 0}, {1, 1e12F, 0.5F});
  std::string text = "WIND, rain and cafe\u0301 for the 進球 team 한국어 ไทย";
  for (const int32_t word : model.top_words(model.n_topics() - 1, 5, 0.6)) {
    text.append(" ").append(model.word(word));
  }
  for (int32_t i = 0; i < model.n_outputs(); ++i) text.append(model.class_name(i));
  text.append(model.topic_name(model.n_topics() - 1));
  try {
    if (model.input() == BPLDA_INPUT_TEXT) (void)model.predict_text(text);
    if (model.input() == BPLDA_INPUT_TOKENS) (void)model.predict_tokens({"wind", "team", text});
  } catch (const bplda::Error& error) {
    if (error.status() != BPLDA_ERROR_ARGUMENT) throw;  // a mutated word may not be UTF-8
  }
}

// Data that one model leaves in the thread's workspace must not affect another model's results.
void check_reference_model() {
  static const bplda::Model model(BPLDA_MODELS "/version-1-classifier.bplda");
  static const auto expected = model.predict_text("wind and café today").outputs;
  if (model.predict_text("wind and café today").outputs != expected) std::abort();
}

}  // namespace

// Nearly every default mutation would fail a length check or the checksum. This mutates either the
// header or the arrays, and then repairs the length and the checksum.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  // Most corpus files are rejected, so start half of the mutations from the last one that loaded.
  if (seed / 16 % 2 == 0 && !last_loaded.empty() && last_loaded.size() <= max_size) {
    size = std::copy(last_loaded.begin(), last_loaded.end(), data) - data;
  }
  uint64_t length = 0;
  if (size > 12) std::memcpy(&length, data, 8);
  if (seed % 16 == 0 || length == 0 || length >= size - 12 || size > max_size) {
    return LLVMFuzzerMutate(data, size, max_size);
  }
  const std::vector<uint8_t> arrays(data + 8 + length, data + size);
  if (seed % 2 == 0) {
    LLVMFuzzerMutate(data + 8 + length, arrays.size(), arrays.size());
  } else {
    length = LLVMFuzzerMutate(data + 8, length, max_size - 8 - arrays.size());
    std::memcpy(data, &length, 8);
    size = std::copy(arrays.begin(), arrays.end(), data + 8 + length) - data;
  }
  const uint32_t checksum = bplda::capi::update_crc32(0, data, size - 4);
  std::memcpy(data + size - 4, &checksum, 4);
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    const auto model = bplda::Model::from_memory(data, size);
    check_reference_model();
    exercise_model(model);
    check_reference_model();
    ++statistics.n_loaded;
    last_loaded.assign(data, data + size);
  } catch (const bplda::Error& error) {
    if (error.status() != BPLDA_ERROR_MODEL && error.status() != BPLDA_ERROR_VERSION) throw;
  }
  return 0;
}
