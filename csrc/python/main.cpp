#include "core/parallel.h"
#include "python/bindings.h"

PYBIND11_MODULE(_core, module) {
  using namespace bplda::python;
  module.doc() = "The native core of pybplda. Not a public interface.";
  bplda::prepare_for_fork();
  bind_config(module);
  bind_source(module);
  bind_near_duplicates(module);
  bind_text(module);
  bind_topic_rows(module);
  bind_model(module);
  bind_model_file(module);
  bind_optimizers(module);
  bind_trainer(module);
  bind_explanation(module);
  bind_embeddings(module);
}
