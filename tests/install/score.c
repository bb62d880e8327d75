/* Prints a two-class model's probabilities. Usage: score MODEL TEXT */
#include <bplda/bplda.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  bplda_model* model = NULL;
  bplda_error error = {"The model does not have two classes."};
  double outputs[2] = {0};
  const bplda_results results = {.outputs = outputs};
  const int succeeded =
      bplda_load(argv[1], &model, &error) == BPLDA_OK && bplda_n_outputs(model) == 2 &&
      bplda_predict_text(model, argv[2], strlen(argv[2]), &results, &error) == BPLDA_OK;
  bplda_free(model);
  if (!succeeded) {
    puts(error.message);
    return 1;
  }
  printf("%.17g %.17g\n", outputs[0], outputs[1]);
  return 0;
}
