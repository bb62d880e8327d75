#include <pybind11/stl.h>

#include <optional>

#include "core/active_kernel.h"
#include "core/enum_names.h"
#include "core/likelihood.h"
#include "python/bindings.h"

namespace bplda::python {
namespace {

BoundModel make_model(const py::array& topic_word, const py::array& column_scale,
                      const py::array& word_weights, const py::array& prior, const py::array& coef,
                      const py::array& mean_proportions, const py::array& mean_outputs,
                      const py::array& output_offsets, const py::array& output_scales,
                      const std::string& step_rule, Index n_layers, float step_size,
                      bool log_counts, const std::string& head, float gamma,
                      const std::optional<py::array>& output_bounds,
                      const std::optional<py::array>& short_prior) {
  const Index n_words = topic_word.shape(0);
  const Index stride = topic_word.shape(1);
  const Index n_topics = mean_proportions.size();
  const Index n_outputs = mean_outputs.size();
  check_argument(n_topics > 0 && n_layers > 0, "n_topics=", n_topics, " and n_layers=", n_layers,
                 " must be positive");
  check_argument(stride >= n_topics && stride == round_up_to_padding(stride), "topic_word has ",
                 stride, " columns, expected n_topics=", n_topics, " padded to a multiple of ",
                 kPadding);
  check_argument((parse_head(head) == Head::kNone) == (n_outputs == 0), "head='", head,
                 "' is not valid with n_outputs=", n_outputs);
  BoundModel bound;
  const Model model{
      {parse_step_rule(step_rule), n_layers, step_size, log_counts, parse_head(head), gamma},
      n_words,
      n_topics,
      n_outputs,
      stride,
      bound.borrow_array<const float>(topic_word, {n_words, stride}, "topic_word"),
      bound.borrow_array<const float>(column_scale, {stride}, "column_scale"),
      bound.borrow_array<const float>(word_weights, {n_words}, "word_weights"),
      bound.borrow_array<const float>(prior, {stride}, "prior"),
      bound.borrow_array<const float>(coef, {n_outputs, stride}, "coef")};
  bound.predictor = {
      &get_kernel(get_default_instruction_set()),
      model,
      bound.borrow_array<const double>(mean_proportions, {n_topics}, "mean_proportions"),
      bound.borrow_array<const double>(mean_outputs, {n_outputs}, "mean_outputs"),
      bound.borrow_array<const double>(output_offsets, {n_outputs}, "output_offsets"),
      bound.borrow_array<const double>(output_scales, {n_outputs}, "output_scales")};
  if (output_bounds) {
    bound.predictor.output_bounds =
        bound.borrow_array<const double>(*output_bounds, {n_outputs, 2}, "output_bounds");
  }
  if (short_prior) {
    bound.predictor.short_prior =
        bound.borrow_array<const float>(*short_prior, {stride}, "short_prior");
  }
  bound.topic_word = topic_word;
  bound.column_scale = column_scale;
  bound.word_weights = word_weights;
  bound.coef = coef;
  return bound;
}

// Returns the field `Result` of the predictions as a new array.
template <double* Predictions::* Result>
Array<double> compute_predictions(const BoundModel& bound, const BoundSource& documents,
                                  Index n_threads) {
  const Model& model = bound.predictor.model;
  check_word_count(*documents.source, model);
  const Workers workers = make_interruptible_workers(n_threads);
  const Index width = Result == &Predictions::proportions
                          ? model.n_topics
                          : (Result == &Predictions::outputs ? model.n_outputs : 1);
  Array<double> result({documents.source->size(), width});
  Predictions out;
  out.*Result = result.mutable_data();
  const py::gil_scoped_release gil_release;
  bound.predictor.predict_documents(*documents.source, workers, out);
  return result;
}

Array<double> compute_source_log_likelihoods(const BoundModel& bound, const BoundSource& documents,
                                             const Array<double>& proportions, Index n_threads) {
  const Model& model = bound.predictor.model;
  const Source& source = *documents.source;
  check_word_count(source, model);
  check_argument(proportions.size() == source.size() * model.n_topics, "proportions has ",
                 proportions.size(), " elements, expected ", source.size() * model.n_topics);
  const Workers workers = make_interruptible_workers(n_threads);
  Array<double> result(source.size());
  double* out = result.mutable_data();
  const py::gil_scoped_release gil_release;
  compute_log_likelihoods(model, source, proportions.data(), out, workers);
  return result;
}

}  // namespace

void bind_model(py::module_& module) {
  using namespace py::literals;
  py::class_<BoundModel>(module, "Model")
      .def(py::init(&make_model), "topic_word"_a, "column_scale"_a, "word_weights"_a, "prior"_a,
           "coef"_a, "mean_proportions"_a, "mean_outputs"_a, "output_offsets"_a, "output_scales"_a,
           "step_rule"_a, "n_layers"_a, "step_size"_a, "log_counts"_a, "head"_a, "gamma"_a,
           "output_bounds"_a = py::none(), "short_prior"_a = py::none())
      .def("infer_proportions", &compute_predictions<&Predictions::proportions>, "documents"_a,
           "n_threads"_a)
      .def("compute_outputs", &compute_predictions<&Predictions::outputs>, "documents"_a,
           "n_threads"_a)
      .def("compute_log_likelihoods", &compute_source_log_likelihoods, "documents"_a,
           "proportions"_a, "n_threads"_a)
      .def("count_known_words", &compute_predictions<&Predictions::known_word_counts>,
           "documents"_a, "n_threads"_a);
}

}  // namespace bplda::python
