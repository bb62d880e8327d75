// The vector primitives of one instruction set, as function pointers. The tests are compiled for
// the baseline, so that they run on any CPU.
#pragma once

#include "kernel/types.h"

namespace bplda {

// Matrices are dense and row-major, and their widths are multiples of kPadding.
struct Probe {
  float (*exp)(float);
  float (*log)(float);
  float (*compute_log_gap)(float);
  void (*dot_rows)(const float* matrix, Index n_rows, Index width, const float* vector, float* out);
  void (*combine_rows)(const float* matrix, Index n_rows, Index width, const float* weights,
                       float* out);
  void (*add_outer_products)(const float* left, const float* right, Index rank, Index width,
                             Index n_out, float* out);
};

namespace baseline {
extern const Probe kProbe;
}
namespace avx2 {
extern const Probe kProbe;
}
namespace avx512 {
extern const Probe kProbe;
}

}  // namespace bplda
