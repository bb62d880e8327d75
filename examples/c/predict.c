/* Scores each line of standard input.
 *
 *   cc predict.c $(pybplda flags) -o predict
 *   echo "a fine film" | ./predict reviews.bplda
 *
 * A line is a text, space-separated tokens, or "id:count" pairs, to match the model's input. Its
 * result has three tab-separated fields: predicted labels, outputs, and topic proportions. */
#define _POSIX_C_SOURCE 200809L  // NOLINT(bugprone-reserved-identifier): POSIX names it
#include <bplda/bplda.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void exit_with_error(const char* message) {
  fprintf(stderr, "%s\n", message);
  exit(1);
}

static void* allocate_zeros(size_t n, size_t size) {
  void* memory = calloc(n, size);
  if (memory == NULL) exit_with_error("Out of memory.");
  return memory;
}

static void parse_pair(const char* pair, int32_t* word, float* count) {
  char *colon, *end;
  const long long id = strtoll(pair, &colon, 10);
  if (colon == pair || *colon != ':' || id < 0 || id > INT32_MAX)
    exit_with_error("Expected id:count.");
  *word = (int32_t)id;
  *count = strtof(colon + 1, &end);
  if (end == colon + 1 || *end != '\0') exit_with_error("Expected id:count.");
}

static bplda_status predict_line(const bplda_model* model, char* line, size_t size,
                                 const bplda_results* results, bplda_error* error) {
  if (bplda_model_input(model) == BPLDA_INPUT_TEXT) {
    return bplda_predict_text(model, line, size, results, error);
  }
  if (bplda_model_input(model) == BPLDA_INPUT_TOKENS) {
    for (size_t i = 0; i < size; ++i) {
      if (strchr(" \r\n", line[i]) != NULL) line[i] = '\0';
    }
    return bplda_predict_tokens(model, line, size, results, error);
  }
  int32_t* words = allocate_zeros(size, sizeof *words);
  float* counts = allocate_zeros(size, sizeof *counts);
  size_t n = 0;
  for (char* pair = strtok(line, " \r\n"); pair != NULL; pair = strtok(NULL, " \r\n"), ++n) {
    parse_pair(pair, &words[n], &counts[n]);
  }
  const bplda_status status = bplda_predict_counts(model, words, counts, n, results, error);
  free(words);
  free(counts);
  return status;
}

static void print_numbers(const double* values, int32_t n) {
  putchar('\t');
  if (values == NULL) return;
  for (int32_t i = 0; i < n; ++i) printf(i > 0 ? " %.17g" : "%.17g", values[i]);
}

int main(int argc, char** argv) {
  if (argc != 2) exit_with_error("Usage: predict MODEL < DOCUMENTS");
  bplda_model* model;
  bplda_error error;
  if (bplda_load(argv[1], &model, &error) != BPLDA_OK) exit_with_error(error.message);

  const bplda_task task = bplda_model_task(model);
  const int32_t n_outputs = bplda_n_outputs(model);
  const int32_t n_topics = bplda_n_topics(model);
  bplda_results results = {.topic_shares = allocate_zeros(n_topics, sizeof(double))};
  if (task != BPLDA_TASK_TOPICS) results.outputs = allocate_zeros(n_outputs, sizeof(double));
  if (task == BPLDA_TASK_CLASSES || task == BPLDA_TASK_LABELS) {
    results.labels = allocate_zeros(n_outputs, 1);
  }

  char* line = NULL;
  size_t capacity = 0;
  for (ssize_t size; (size = getline(&line, &capacity, stdin)) > 0;) {
    if (predict_line(model, line, size, &results, &error) != BPLDA_OK)
      exit_with_error(error.message);
    for (int32_t i = 0, n_printed = 0; results.labels != NULL && i < n_outputs; ++i) {
      if (results.labels[i]) printf(n_printed++ ? ",%s" : "%s", bplda_class_name(model, i, NULL));
    }
    print_numbers(results.outputs, n_outputs);
    print_numbers(results.topic_shares, n_topics);
    putchar('\n');
  }
  free(line);
  free(results.labels);
  free(results.outputs);
  free(results.topic_shares);
  bplda_free(model);
  return 0;
}
