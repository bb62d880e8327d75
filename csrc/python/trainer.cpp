#include "core/trainer.h"

#include "python/optimizers.h"

namespace bplda::python {
namespace {

struct BoundTrainer : ArrayKeepAlive {
  const Corpus* corpus = nullptr;
  std::unique_ptr<Trainer> trainer;
};

BoundTrainer make_trainer(const BoundOptimizer& bound_optimizer, const BoundSource& documents,
                          Index batch_size, Index n_threads, bool learn_words,
                          const py::object& targets, const py::object& label_weights,
                          float label_pseudocount, float error_limit, float dropout,
                          const py::object& initial_proportions, float word_mask_rate,
                          float unmasked_loss_weight, float coef_learning_rate,
                          const py::object& coef_first_moments,
                          const py::object& coef_second_moments) {
  const Predictor& predictor = bound_optimizer.model->predictor;
  const Model& model = predictor.model;
  const Corpus& corpus = documents.get_corpus();
  check_word_count(corpus, model);
  check_argument(batch_size > 0 && n_threads > 0, "batch_size=", batch_size,
                 " and n_threads=", n_threads, " must be positive");
  check_argument(dropout >= 0 && dropout < 1, "dropout=", dropout, " must be in [0, 1)");
  check_argument(word_mask_rate >= 0 && word_mask_rate < 1, "word_mask_rate=", word_mask_rate,
                 " must be in [0, 1)");
  check_argument(coef_first_moments.is_none() == coef_second_moments.is_none(),
                 "coef_first_moments and coef_second_moments must be given together");
  check_argument(targets.is_none() == label_weights.is_none(),
                 "targets and label_weights must be given together");
  BoundTrainer bound;
  const Index n = corpus.size();
  const bool is_softmax = model.settings.head == Head::kSoftmax;
  const Index width = is_softmax ? 1 : model.n_outputs;
  const Objective objective{
      learn_words,
      bound.borrow_array<const float>(targets, {n, width}, "targets"),
      width,
      bound.borrow_array<const float>(label_weights, {n}, "label_weights"),
      label_pseudocount,
      error_limit,
      dropout,
      bound.borrow_array<float>(initial_proportions, {n, model.stride}, "initial_proportions"),
      word_mask_rate,
      unmasked_loss_weight};
  if (is_softmax && objective.targets != nullptr) {
    const auto is_out_of_range = [&](float c) {
      return c < 0 || c >= static_cast<float>(model.n_outputs);
    };
    check_argument(std::none_of(objective.targets, objective.targets + n, is_out_of_range),
                   "targets contains a class outside the range [0, ", model.n_outputs, ")");
  }
  const auto borrow_coef_array = [&](const py::object& array, const char* name) {
    return bound.borrow_array<float>(array, {model.n_outputs, model.stride}, name);
  };
  const CoefUpdate coef{borrow_coef_array(bound_optimizer.model->coef, "coef"),
                        borrow_coef_array(coef_first_moments, "coef_first_moments"),
                        borrow_coef_array(coef_second_moments, "coef_second_moments"),
                        coef_learning_rate};
  bound.corpus = &corpus;
  bound.trainer =
      std::make_unique<Trainer>(*predictor.kernel, model, corpus, objective,
                                *bound_optimizer.optimizer, coef, batch_size, n_threads);
  return bound;
}

double train_rows(BoundTrainer& bound, const Array<std::int64_t>& rows,
                  std::int64_t n_completed_steps, std::uint64_t seed) {
  check_rows(rows, *bound.corpus);
  const Workers workers = make_interruptible_workers(1);
  const py::gil_scoped_release gil_release;
  return bound.trainer->train_rows(rows.data(), rows.size(), n_completed_steps, seed, workers.poll);
}

}  // namespace

void bind_trainer(py::module_& module) {
  using namespace py::literals;
  py::class_<BoundTrainer>(module, "Trainer")
      .def(py::init(&make_trainer), py::keep_alive<1, 2>(), py::keep_alive<1, 3>(), "optimizer"_a,
           "documents"_a, "batch_size"_a, "n_threads"_a, py::kw_only(), "learn_words"_a = false,
           "targets"_a = py::none(), "label_weights"_a = py::none(), "label_pseudocount"_a = 0,
           "error_limit"_a = 0, "dropout"_a = 0, "initial_proportions"_a = py::none(),
           "word_mask_rate"_a = 0, "unmasked_loss_weight"_a = 0, "coef_learning_rate"_a = 0,
           "coef_first_moments"_a = py::none(), "coef_second_moments"_a = py::none())
      .def("train_rows", &train_rows, "rows"_a, "n_completed_steps"_a, "seed"_a);
}

}  // namespace bplda::python
