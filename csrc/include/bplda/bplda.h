/* Scores documents with a topic model that pybplda saved. docs/c-api.md is the manual.
 *
 * A model is immutable, so any number of threads may use one at once. No function starts a thread,
 * throws, aborts, or changes the caller's floating-point state. Text is UTF-8. */
#ifndef BPLDA_BPLDA_H
#define BPLDA_BPLDA_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(BPLDA_BUILDING)
#define BPLDA_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define BPLDA_API __attribute__((visibility("default")))
#else
#define BPLDA_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* This is C, whatever includes it. NOLINTBEGIN(modernize-use-using, performance-enum-size) */

typedef struct bplda_model bplda_model;

typedef enum bplda_status {
  BPLDA_OK = 0,
  BPLDA_ERROR_ARGUMENT = 1, /* a null pointer, a malformed document, or what the model cannot do */
  BPLDA_ERROR_FILE = 2,     /* the file cannot be opened or read */
  BPLDA_ERROR_MODEL = 3,    /* the bytes are not a complete, consistent topic model */
  BPLDA_ERROR_VERSION = 4,  /* the model needs a later release */
  BPLDA_ERROR_MEMORY = 5,
  BPLDA_ERROR_OTHER = 6
} bplda_status;

/* A function that fails writes the cause to its last argument, unless that is NULL. */
typedef struct bplda_error {
  char message[512];
} bplda_error;

typedef enum bplda_task {
  BPLDA_TASK_TOPICS = 0,  /* BPLDA and PLSA: topic proportions only */
  BPLDA_TASK_CLASSES = 1, /* one class for each document */
  BPLDA_TASK_LABELS = 2,  /* a set of labels for each document */
  BPLDA_TASK_VALUES = 3   /* regression */
} bplda_task;

/* What a model was fitted on. Every model also reads counts. */
typedef enum bplda_input {
  BPLDA_INPUT_COUNTS = 0,
  BPLDA_INPUT_TOKENS = 1, /* token lists, or counts with a word for each column */
  BPLDA_INPUT_TEXT = 2
} bplda_input;

/* Output buffers, with one row per document. A NULL buffer is not computed. */
typedef struct bplda_results {
  int32_t* best_class;  /* 1 wide: the index of the most probable class or label */
  uint8_t* labels;      /* n_outputs wide: 1 for each predicted label or class, otherwise 0 */
  double* outputs;      /* n_outputs wide: probabilities, or a regression's values */
  double* topic_shares; /* n_topics wide; sums to one */
  double* n_known;      /* 1 wide: count of known terms. At 0, results are training means. */
} bplda_results;

/* NOLINTEND(modernize-use-using, performance-enum-size) */

/* The release, such as "0.1.0". */
BPLDA_API const char* bplda_version(void);

/* ---- Loading. On failure `*model` becomes NULL. The model copies the file or bytes. */

BPLDA_API bplda_status bplda_load(const char* path, bplda_model** model, bplda_error* error);
BPLDA_API bplda_status bplda_load_memory(const void* bytes, size_t size, bplda_model** model,
                                         bplda_error* error);

/* No other thread may be using the model. NULL is allowed. */
BPLDA_API void bplda_free(bplda_model* model);

/* ---- Model properties. These return zero for a NULL model. */

BPLDA_API bplda_task bplda_model_task(const bplda_model* model);
BPLDA_API bplda_input bplda_model_input(const bplda_model* model);
BPLDA_API int32_t bplda_n_words(const bplda_model* model);
BPLDA_API int32_t bplda_n_topics(const bplda_model* model);
BPLDA_API int32_t bplda_n_outputs(const bplda_model* model); /* classes, labels or targets */

/* A name is null-terminated and has the model's lifetime. Its length is written to `*size`, unless
 * `size` is NULL. The result is NULL if the index is out of range or there is no such name: a
 * regression has no classes, a count matrix has no words, and topics are unnamed by default. */
BPLDA_API const char* bplda_class_name(const bplda_model* model, int32_t output, size_t* size);
BPLDA_API const char* bplda_topic_name(const bplda_model* model, int32_t topic, size_t* size);
BPLDA_API const char* bplda_word(const bplda_model* model, int32_t word, size_t* size);

/* Writes the ids of a topic's `n` top words; `n` is at most n_words. A `relevance` of 1 ranks
 * by probability, and 0 by the ratio of a word's probability in the topic to that in the corpus. */
BPLDA_API bplda_status bplda_top_words(const bplda_model* model, int32_t topic, double relevance,
                                       int32_t n, int32_t* words, bplda_error* error);

/* ---- One document. These allocate only when the thread's workspace must grow. */

BPLDA_API bplda_status bplda_predict_text(const bplda_model* model, const char* text, size_t size,
                                          const bplda_results* results, bplda_error* error);

/* `tokens` contains the tokens, separated by null bytes. */
BPLDA_API bplda_status bplda_predict_tokens(const bplda_model* model, const char* tokens,
                                            size_t size, const bplda_results* results,
                                            bplda_error* error);

/* Word ids may come in any order and may repeat. */
BPLDA_API bplda_status bplda_predict_counts(const bplda_model* model, const int32_t* words,
                                            const float* counts, size_t size,
                                            const bplda_results* results, bplda_error* error);

/* ---- Batches, scored on the calling thread. `offsets` has `n_documents + 1` entries: document i
 * is the elements from offsets[i] up to offsets[i + 1], as in an Arrow large string array or a CSR
 * matrix. A malformed document stops the batch, and the message gives its row. */

BPLDA_API bplda_status bplda_predict_text_batch(const bplda_model* model, const char* texts,
                                                const int64_t* offsets, size_t n_documents,
                                                const bplda_results* results, bplda_error* error);
BPLDA_API bplda_status bplda_predict_tokens_batch(const bplda_model* model, const char* tokens,
                                                  const int64_t* offsets, size_t n_documents,
                                                  const bplda_results* results, bplda_error* error);
BPLDA_API bplda_status bplda_predict_counts_batch(const bplda_model* model, const int32_t* words,
                                                  const float* counts, const int64_t* offsets,
                                                  size_t n_documents, const bplda_results* results,
                                                  bplda_error* error);

#ifdef __cplusplus
}
#endif

#endif
