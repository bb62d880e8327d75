// The sum of a sparse matrix and a sparse product, with which partial_fit accumulates word counts.
#pragma once

#include <cstdint>
#include <vector>

#include "core/errors.h"

namespace bplda {

// A view of a CSR matrix.
struct CsrView {
  const std::int32_t* offsets;
  const std::int32_t* columns;
  const float* values;
  Index n_rows;
};

struct CsrMatrix {
  std::vector<std::int32_t> offsets{0};
  std::vector<std::int32_t> columns;
  std::vector<float> values;
};

// Returns base + left * right. The columns ascend in each row of `base` and of the result. Those of
// `right` must be in [0, n_columns), and those of `left` in [0, right.n_rows).
inline CsrMatrix add_sparse_product(const CsrView& base, const CsrView& left, const CsrView& right,
                                    Index n_columns) {
  CsrMatrix result;
  const Index capacity = Index{base.offsets[base.n_rows]} + right.offsets[right.n_rows];
  result.columns.reserve(capacity);
  result.values.reserve(capacity);
  std::vector<float> sums(n_columns);
  std::vector<std::uint64_t> occupied(n_columns / 64 + 1);  // a bit for each column of `sums`
  for (Index row = 0; row < base.n_rows; ++row) {
    for (Index i = left.offsets[row]; i < left.offsets[row + 1]; ++i) {
      const Index source = left.columns[i];
      for (Index j = right.offsets[source]; j < right.offsets[source + 1]; ++j) {
        const auto column = static_cast<std::uint32_t>(right.columns[j]);
        sums[column] += left.values[i] * right.values[j];
        occupied[column / 64] |= std::uint64_t{1} << (column % 64);
      }
    }
    Index next = base.offsets[row];
    const Index end = base.offsets[row + 1];
    const auto append_entry = [&](std::int32_t column, float value) {
      result.columns.push_back(column);
      result.values.push_back(value);
    };
    const bool has_product = left.offsets[row] < left.offsets[row + 1];
    for (std::size_t block = 0; has_product && block < occupied.size(); ++block) {
      for (std::uint64_t& bits = occupied[block]; bits != 0; bits &= bits - 1) {
        const auto column = static_cast<std::int32_t>(64 * block + __builtin_ctzll(bits));
        for (; next < end && base.columns[next] < column; ++next)
          append_entry(base.columns[next], base.values[next]);
        if (next < end && base.columns[next] == column) sums[column] += base.values[next++];
        append_entry(column, sums[column]);
        sums[column] = 0;
      }
    }
    result.columns.insert(result.columns.end(), base.columns + next, base.columns + end);
    result.values.insert(result.values.end(), base.values + next, base.values + end);
    check_argument(result.columns.size() <= INT32_MAX, "the sum has more than 2^31 entries");
    result.offsets.push_back(static_cast<std::int32_t>(result.columns.size()));
  }
  return result;
}

}  // namespace bplda
