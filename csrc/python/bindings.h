// Shared by the binding files, which only convert arguments and release the GIL.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <algorithm>
#include <initializer_list>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/corpus.h"
#include "core/errors.h"
#include "core/predictor.h"
#include "text/text.h"

namespace bplda::python {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style>;

// Keeps arrays alive while the core holds pointers into them.
class ArrayKeepAlive {
 public:
  void keep_alive_object(const py::object& object) { objects_.push_back(object); }

  // Returns the array's data without copying, or null for None. Raises TypeError for another dtype
  // or layout, and ValueError for another shape.
  template <class T>
  T* borrow_array(const py::object& object, std::initializer_list<Index> shape, const char* name) {
    if (object.is_none()) return nullptr;
    using ContiguousArray = Array<std::remove_const_t<T>>;
    if (!py::isinstance<ContiguousArray>(object)) {
      throw py::type_error(std::string(name) + " must be a C-contiguous array of " +
                           std::string(py::str(py::dtype::of<std::remove_const_t<T>>())));
    }
    auto array = py::reinterpret_borrow<ContiguousArray>(object);
    if (!std::equal(shape.begin(), shape.end(), array.shape(), array.shape() + array.ndim())) {
      throw_shape_error(name, {array.shape(), array.shape() + array.ndim()}, shape);
    }
    objects_.push_back(array);
    if constexpr (std::is_const_v<T>) {
      return array.data();
    } else {
      return array.mutable_data();
    }
  }

 private:
  std::vector<py::object> objects_;
};

// A source, and the objects that it refers to.
struct BoundSource : ArrayKeepAlive {
  std::vector<Text> texts;
  std::unique_ptr<Source> source;

  [[nodiscard]] const Corpus& get_corpus() const {
    const auto* stored_corpus = dynamic_cast<const Corpus*>(source.get());
    if (stored_corpus == nullptr) throw py::type_error("documents must be the result of to_corpus");
    return *stored_corpus;
  }
};

struct BoundModel : ArrayKeepAlive {
  Predictor predictor;
  py::object topic_word, column_scale, word_weights, coef;
};

// Returns workers that poll for signals, such as Ctrl-C, while the GIL is released.
Workers make_interruptible_workers(Index n_threads);

inline void check_word_count(const Source& documents, const Model& model) {
  check_argument(documents.n_words() == model.n_words,
                 "documents has n_words=", documents.n_words(), ", but the model has ",
                 model.n_words);
}

inline void check_rows(const Array<std::int64_t>& rows, const Corpus& corpus) {
  const std::int64_t* const end = rows.data() + rows.size();
  const std::int64_t* const invalid = std::find_if(
      rows.data(), end, [&](std::int64_t row) { return row < 0 || row >= corpus.size(); });
  if (invalid != end) {
    throw_invalid_argument("rows contains ", *invalid, ", outside the range [0, ", corpus.size(),
                           ")");
  }
}

void bind_config(py::module_& module);
void bind_source(py::module_& module);
void bind_near_duplicates(py::module_& module);
void bind_text(py::module_& module);
void bind_topic_rows(py::module_& module);
void bind_model(py::module_& module);
void bind_model_file(py::module_& module);
void bind_optimizers(py::module_& module);
void bind_trainer(py::module_& module);
void bind_explanation(py::module_& module);
void bind_embeddings(py::module_& module);

}  // namespace bplda::python
