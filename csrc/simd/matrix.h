// Products with small, cache-resident matrices, blocked to keep their sums in registers.
#pragma once

#include "simd/vector.h"

namespace bplda::BPLDA_ISA {

// A row-major view. `width` is a multiple of kLanes, and the padding columns are zero.
struct Matrix {
  const float* data;
  std::ptrdiff_t n_rows;
  std::ptrdiff_t width;
  std::ptrdiff_t stride;
};

inline void copy_rows(const Matrix& matrix, std::ptrdiff_t n_columns, float* out,
                      std::ptrdiff_t out_stride) {
  for (std::ptrdiff_t i = 0; i < matrix.n_rows; ++i) {
    __builtin_memcpy(out + i * out_stride, matrix.data + i * matrix.stride,
                     n_columns * sizeof(float));
  }
}

template <int N>
struct Constant {
  static constexpr int kValue = N;
};

// Calls `function(Constant<min(n, Max)>)`, to make `n` a compile-time constant. Requires n >= 1.
template <int Max, class Function>
[[gnu::always_inline]] inline void dispatch_constant(std::ptrdiff_t n, const Function& function) {
  if constexpr (Max > 1) {
    if (n < Max) return dispatch_constant<Max - 1>(n, function);
  }
  function(Constant<Max>{});
}

template <int Vectors>
void combine_columns(const Matrix& matrix, std::ptrdiff_t column, const float* weights,
                     std::ptrdiff_t weight_stride, float* out) {
  // A narrow matrix uses several independent accumulator chains, to hide the FMA latency.
  constexpr int kChains = Vectors <= 2 ? 4 : (Vectors <= 4 ? 2 : 1);
  Vec sums[kChains][Vectors] = {};
  const float* row = matrix.data + column;
  const auto add_row = [&](Vec* chain) {
#pragma GCC unroll 8
    for (std::ptrdiff_t v = 0; v < Vectors; ++v) chain[v] += *weights * load(row + v * kLanes);
    row += matrix.stride;
    weights += weight_stride;
  };
  std::ptrdiff_t n_remaining = matrix.n_rows;
  for (; n_remaining >= kChains; n_remaining -= kChains) {
#pragma GCC unroll 4
    for (int chain = 0; chain < kChains; ++chain) add_row(sums[chain]);
  }
  for (; n_remaining > 0; --n_remaining) add_row(sums[0]);
#pragma GCC unroll 8
  for (std::ptrdiff_t v = 0; v < Vectors; ++v) {
#pragma GCC unroll 4
    for (int chain = 1; chain < kChains; ++chain) sums[0][v] += sums[chain][v];
    store(out + column + v * kLanes, sums[0][v]);
  }
}

// out = matrix' * weights. `out` has `matrix.width` elements. Costs O(n_rows * width).
inline void combine_rows(const Matrix& matrix, const float* weights, float* out,
                         std::ptrdiff_t weight_stride = 1) {
  constexpr int kMaxVectors = 8;  // accumulators kept in registers
  for (std::ptrdiff_t column = 0; column < matrix.width;
       column += std::ptrdiff_t{kMaxVectors} * kLanes) {
    dispatch_constant<kMaxVectors>((matrix.width - column) / kLanes, [&](auto vectors) {
      combine_columns<vectors.kValue>(matrix, column, weights, weight_stride, out);
    });
  }
}

template <int Rows>
Vec dot_row_group(const float* rows, std::ptrdiff_t width, std::ptrdiff_t stride,
                  const float* vector) {
  // Four rows at a time share one base pointer, which keeps the addresses in registers.
  Vec sums[Rows] = {};
  for (std::ptrdiff_t column = 0; column < width; column += kLanes) {
    const Vec x = load(vector + column);
    const float* row = rows + column;
#pragma GCC unroll 16
    for (int i = 0; i < Rows; ++i) {
      sums[i] += x * load(row + (i % 4) * stride);
      if (i % 4 == 3) {
        row += 4 * stride;
        __asm__("" : "+r"(row));
      }
    }
  }
  return reduce_rows<Rows>(sums);
}

// out = matrix * vector, zero-padded to a multiple of kLanes. Costs O(n_rows * width).
inline void dot_rows(const Matrix& matrix, const float* vector, float* out) {
  for (std::ptrdiff_t row = 0; row < matrix.n_rows; row += kLanes) {
    dispatch_constant<kLanes>(matrix.n_rows - row, [&](auto rows) {
      store(out + row, dot_row_group<rows.kValue>(matrix.data + row * matrix.stride, matrix.width,
                                                  matrix.stride, vector));
    });
  }
}

template <int Vectors>
void add_outer_columns(const Matrix& left, const Matrix& right, std::ptrdiff_t column,
                       float* const* out) {
  constexpr int kRows = 4;
  for (std::ptrdiff_t first = 0; first + kRows <= left.width; first += kRows) {
    Vec sums[kRows][Vectors] = {};
    for (std::ptrdiff_t term = 0; term < left.n_rows; ++term) {
      const float* weights = left.data + term * left.stride + first;
#pragma GCC unroll 4
      for (std::ptrdiff_t v = 0; v < Vectors; ++v) {
        const Vec x = load(right.data + term * right.stride + column + v * kLanes);
#pragma GCC unroll 4
        for (int i = 0; i < kRows; ++i) sums[i][v] += weights[i] * x;
      }
    }
#pragma GCC unroll 4
    for (int i = 0; i < kRows; ++i) {
      // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): `out` has `width` rows
      float* row = out[first + i] + column;
#pragma GCC unroll 4
      for (std::ptrdiff_t v = 0; v < Vectors; ++v) {
        store(row + v * kLanes, load(row + v * kLanes) + sums[i][v]);
      }
    }
  }
}

// Adds row i of left' * right, a sum of outer products, to out[i]. `left.width` need only be a
// multiple of 4. Costs O(left.n_rows * left.width * right.width).
inline void add_outer_products(const Matrix& left, const Matrix& right, float* const* out) {
  constexpr int kMaxVectors = kLanes == 16 ? 4 : 3;  // limited by the number of vector registers
  for (std::ptrdiff_t column = 0; column < right.width;
       column += std::ptrdiff_t{kMaxVectors} * kLanes) {
    dispatch_constant<kMaxVectors>((right.width - column) / kLanes, [&](auto vectors) {
      add_outer_columns<vectors.kValue>(left, right, column, out);
    });
  }
}

}  // namespace bplda::BPLDA_ISA
