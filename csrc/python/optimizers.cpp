#include "python/optimizers.h"

#include "core/mirror_descent_optimizer.h"
#include "core/sparse_optimizer.h"

namespace bplda::python {
namespace {

// Borrows the arrays that every optimizer writes, and then those of one optimizer type.
class OptimizerBuilder {
 public:
  OptimizerBuilder(const BoundModel& bound, const py::array& column_sums)
      : model_(bound.predictor.model) {
    bound_.model = &bound;
    arrays_ = {borrow_word_topic_array<float>(bound.topic_word, "topic_word"),
               borrow_topic_array<double>(column_sums, "column_sums"),
               borrow_topic_array<float>(bound.column_scale, "column_scale")};
  }

  template <class T>
  T* borrow_word_topic_array(const py::object& array, const char* name) {
    return bound_.borrow_array<T>(array, {model_.n_words, model_.stride}, name);
  }
  template <class T>
  T* borrow_word_array(const py::object& array, const char* name) {
    return bound_.borrow_array<T>(array, {model_.n_words}, name);
  }
  template <class T>
  T* borrow_topic_array(const py::object& array, const char* name) {
    return bound_.borrow_array<T>(array, {model_.stride}, name);
  }

  template <class Optimizer, class... Settings>
  BoundOptimizer build_optimizer(const Settings&... settings) {
    bound_.optimizer = std::make_unique<Optimizer>(arrays_, settings...);
    return std::move(bound_);
  }

 private:
  const Model& model_;
  BoundOptimizer bound_;
  TopicArrays arrays_{};
};

BoundOptimizer create_mirror_descent_optimizer(const BoundModel& model,
                                               const py::array& column_sums,
                                               const py::array& squared_gradients,
                                               float learning_rate, float epsilon, float prior) {
  OptimizerBuilder builder(model, column_sums);
  return builder.build_optimizer<MirrorDescentOptimizer>(
      model.predictor.model.stride,
      MirrorDescentOptimizer::Settings{
          builder.borrow_topic_array<double>(squared_gradients, "squared_gradients"), learning_rate,
          epsilon, prior});
}

BoundOptimizer create_adagrad_optimizer(const BoundModel& model, const py::array& column_sums,
                                        const py::array& squared_gradients,
                                        const py::array& weight_squared_gradients,
                                        const py::array& initial_topic_word, float proximal_weight,
                                        float learning_rate, float weight_learning_rate) {
  OptimizerBuilder builder(model, column_sums);
  return builder.build_optimizer<SparseOptimizer<AdagradUpdate>>(AdagradUpdate{
      builder.borrow_word_array<float>(model.word_weights, "word_weights"),
      builder.borrow_word_topic_array<float>(squared_gradients, "squared_gradients"),
      builder.borrow_word_array<float>(weight_squared_gradients, "weight_squared_gradients"),
      builder.borrow_word_topic_array<const float>(initial_topic_word, "initial_topic_word"),
      proximal_weight, learning_rate, weight_learning_rate});
}

BoundOptimizer create_online_em_optimizer(const BoundModel& model, const py::array& column_sums,
                                          const py::array& retained_counts,
                                          const py::array& pseudocounts) {
  OptimizerBuilder builder(model, column_sums);
  return builder.build_optimizer<SparseOptimizer<OnlineEmUpdate>>(
      OnlineEmUpdate{builder.borrow_word_array<const float>(retained_counts, "retained_counts"),
                     builder.borrow_word_array<const float>(pseudocounts, "pseudocounts")});
}

}  // namespace

void bind_optimizers(py::module_& module) {
  using namespace py::literals;
  const py::class_<BoundOptimizer> optimizer_class(module, "TopicOptimizer");
  module.def("create_mirror_descent_optimizer", &create_mirror_descent_optimizer,
             py::keep_alive<0, 1>(), "model"_a, "column_sums"_a, "squared_gradients"_a,
             "learning_rate"_a, "epsilon"_a, "prior"_a);
  module.def("create_adagrad_optimizer", &create_adagrad_optimizer, py::keep_alive<0, 1>(),
             "model"_a, "column_sums"_a, "squared_gradients"_a, "weight_squared_gradients"_a,
             "initial_topic_word"_a, "proximal_weight"_a, "learning_rate"_a,
             "weight_learning_rate"_a);
  module.def("create_online_em_optimizer", &create_online_em_optimizer, py::keep_alive<0, 1>(),
             "model"_a, "column_sums"_a, "retained_counts"_a, "pseudocounts"_a);
}

}  // namespace bplda::python
