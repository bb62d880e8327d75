// Compiled once for each instruction set, like the kernel.
#include "probe.h"

#include "simd/functions.h"
#include "simd/matrix.h"

namespace bplda::BPLDA_ISA {

const Probe kProbe = {
    [](float x) { return exp(splat(x))[kLanes - 1]; },
    [](float x) { return log(splat(x))[kLanes - 1]; },
    [](float x) { return compute_log_gap(splat(x))[kLanes - 1]; },
    [](const float* matrix, Index n_rows, Index width, const float* vector, float* out) {
      dot_rows({matrix, n_rows, width, width}, vector, out);
    },
    [](const float* matrix, Index n_rows, Index width, const float* weights, float* out) {
      combine_rows({matrix, n_rows, width, width}, weights, out);
    },
    [](const float* left, const float* right, Index rank, Index width, Index n_out, float* out) {
      float* rows[kPadding];
      for (Index i = 0; i < n_out; ++i) rows[i] = out + i * width;
      add_outer_products({left, rank, n_out, width}, {right, rank, width, width}, rows);
    }};

}  // namespace bplda::BPLDA_ISA
