#include "core/topic_rows.h"

#include "core/sparse_product.h"
#include "python/bindings.h"

namespace bplda::python {
namespace {

// The arguments that all row operations have in common.
struct RowOperation : ArrayKeepAlive {
  TopicRows rows;
  Workers workers;
  Array<double> column_sums;

  RowOperation(const py::array& array, Index n_threads)
      : rows{borrow_array<float>(array, {array.shape(0), array.shape(1)}, "rows"), array.shape(0),
             array.shape(1)},
        workers(make_interruptible_workers(n_threads)),
        column_sums(rows.stride) {}

  const float* borrow_word_array(const py::object& array, const char* name) {
    return borrow_array<const float>(array, {rows.n_words}, name);
  }
  const float* borrow_topic_array(const py::array& array, const char* name) {
    return borrow_array<const float>(array, {rows.stride}, name);
  }

  template <class Function, class... Arguments>
  Array<double> apply_function(Function function, Arguments... arguments) {
    {
      double* out = column_sums.mutable_data();
      const py::gil_scoped_release gil_release;
      function(rows, arguments..., out, workers);
    }
    return column_sums;
  }
};

Array<double> initialize_row_array(const py::array& rows, Index n_topics, float noise,
                                   const py::object& masses, std::uint64_t seed, Index n_threads) {
  RowOperation operation(rows, n_threads);
  check_argument(n_topics <= operation.rows.stride, "n_topics=", n_topics, " exceeds the ",
                 operation.rows.stride, " columns of rows");
  return operation.apply_function(initialize_rows, n_topics, noise,
                                  operation.borrow_word_array(masses, "masses"), seed);
}

Array<double> mix_row_array(const py::array& rows, const py::array& row_scales,
                            const py::array& added_masses, const py::array& added_distribution,
                            Index n_threads) {
  RowOperation operation(rows, n_threads);
  return operation.apply_function(
      mix_rows, operation.borrow_word_array(row_scales, "row_scales"),
      operation.borrow_word_array(added_masses, "added_masses"),
      operation.borrow_topic_array(added_distribution, "added_distribution"));
}

Array<double> interpolate_row_array(const py::array& rows, float scale, const py::array& other,
                                    const py::array& other_scales, Index n_threads) {
  RowOperation operation(rows, n_threads);
  const auto* source =
      operation.borrow_array<const float>(other, {rows.shape(0), rows.shape(1)}, "other");
  return operation.apply_function(interpolate_rows, scale, source,
                                  operation.borrow_topic_array(other_scales, "other_scales"));
}

Array<double> apply_row_array_deltas(const py::array& rows, const py::array& deltas,
                                     const py::array& gains, float min_fraction, Index n_threads) {
  RowOperation operation(rows, n_threads);
  const auto* source =
      operation.borrow_array<const float>(deltas, {rows.shape(0), rows.shape(1)}, "deltas");
  return operation.apply_function(apply_row_deltas, source,
                                  operation.borrow_word_array(gains, "gains"), min_fraction);
}

void reorder_array_columns(const py::array& rows, const Array<std::int64_t>& order,
                           const py::array& scales, Index n_threads) {
  RowOperation operation(rows, n_threads);
  const Index n = order.size();
  const auto is_in_range = [&](std::int64_t k) { return k >= 0 && k < n; };
  check_argument(
      n <= operation.rows.stride && std::all_of(order.data(), order.data() + n, is_in_range),
      "order must have at most ", operation.rows.stride, " indices, each in the range [0, ", n,
      ")");
  const auto* scale_data = operation.borrow_array<const float>(scales, {n}, "scales");
  const py::gil_scoped_release gil_release;
  reorder_columns(operation.rows, order.data(), n, scale_data, operation.workers);
}

// Returns a view of (offsets, columns, values), whose columns must be below `n_columns`.
CsrView borrow_matrix(ArrayKeepAlive& arrays, const py::tuple& matrix, Index n_columns) {
  const auto n_offsets = static_cast<Index>(py::len(matrix[0]));
  const auto n_entries = static_cast<Index>(py::len(matrix[1]));
  const CsrView view{arrays.borrow_array<const std::int32_t>(matrix[0], {n_offsets}, "offsets"),
                     arrays.borrow_array<const std::int32_t>(matrix[1], {n_entries}, "columns"),
                     arrays.borrow_array<const float>(matrix[2], {n_entries}, "values"),
                     n_offsets - 1};
  check_argument(n_offsets > 0 && view.values != nullptr && view.offsets[0] == 0 &&
                     view.offsets[view.n_rows] == n_entries &&
                     std::is_sorted(view.offsets, view.offsets + n_offsets),
                 "offsets must ascend from 0 to ", n_entries);
  std::uint32_t max_column = 0;  // a negative column becomes a large one
  for (Index i = 0; i < n_entries; ++i)
    max_column = std::max(max_column, static_cast<std::uint32_t>(view.columns[i]));
  check_argument(n_entries == 0 || max_column < n_columns, "columns must be in [0, ", n_columns,
                 ")");
  return view;
}

py::tuple add_product_arrays(const py::tuple& base, const py::tuple& left, const py::tuple& right,
                             std::int32_t n_columns) {
  ArrayKeepAlive arrays;
  const CsrView base_view = borrow_matrix(arrays, base, INT32_MAX);
  const CsrView right_view = borrow_matrix(arrays, right, n_columns);
  const CsrView left_view = borrow_matrix(arrays, left, right_view.n_rows);
  check_argument(left_view.n_rows == base_view.n_rows, "left has ", left_view.n_rows,
                 " rows, but base has ", base_view.n_rows);
  const CsrMatrix sum = add_sparse_product(base_view, left_view, right_view, n_columns);
  const auto n_entries = static_cast<Index>(sum.values.size());
  return py::make_tuple(Array<std::int32_t>(base_view.n_rows + 1, sum.offsets.data()),
                        Array<std::int32_t>(n_entries, sum.columns.data()),
                        Array<float>(n_entries, sum.values.data()));
}

}  // namespace

void bind_topic_rows(py::module_& module) {
  using namespace py::literals;
  module.def("initialize_rows", &initialize_row_array, "rows"_a, "n_topics"_a, "noise"_a,
             "masses"_a, "seed"_a, "n_threads"_a);
  module.def("mix_rows", &mix_row_array, "rows"_a, "row_scales"_a, "added_masses"_a,
             "added_distribution"_a, "n_threads"_a);
  module.def("interpolate_rows", &interpolate_row_array, "rows"_a, "scale"_a, "other"_a,
             "other_scales"_a, "n_threads"_a);
  module.def("apply_row_deltas", &apply_row_array_deltas, "rows"_a, "deltas"_a, "gains"_a,
             "min_fraction"_a, "n_threads"_a);
  module.def("add_sparse_product", &add_product_arrays, "base"_a, "left"_a, "right"_a,
             "n_columns"_a);
  module.def("reorder_columns", &reorder_array_columns, "rows"_a, "order"_a, "scales"_a,
             "n_threads"_a);
}

}  // namespace bplda::python
