// The kernel's entry points. There is one table per instruction set.
//
// They do not allocate, throw or start threads. Call them under KernelFloatMode, with a `workspace`
// of `compute_workspace_size` floats.
#pragma once

#include "kernel/update_types.h"

namespace bplda {

struct Kernel {
  // Writes n_topics proportions and n_outputs predictions; either may be null.
  void (*predict_document)(const Model&, const Document&, float* workspace, float* proportions,
                           float* outputs);
  void (*compute_document_gradient)(const Model&, const Document&, const LossOptions&,
                                    float* workspace, DocumentGradient&);
  // Requires the same workspace size as `compute_document_gradient`.
  void (*evaluate_path_point)(const Model&, const Document&, const PathPoint&, float* workspace);
  void (*accumulate_gradient)(const Model&, const DocumentGradient&, WordId first, WordId end,
                              BatchGradient&);
  void (*apply_adagrad_update)(const Model&, const AdagradUpdate&, const RowUpdateTarget&,
                               const BatchGradient&);
  void (*apply_online_em_update)(const Model&, const OnlineEmUpdate&, const RowUpdateTarget&,
                                 const BatchGradient&);
  void (*accumulate_squared_gradients)(const Model&, const MirrorDescentUpdate&,
                                       const BatchGradient&, Index first, Index end,
                                       float* squared_gradients);
  void (*apply_mirror_descent_update)(const Model&, const MirrorDescentUpdate&,
                                      const BatchGradient&, Index first, Index end,
                                      const float* learning_rates, float* column_sums);
  void (*update_coef)(const Model&, const CoefUpdate&, Index output, const float* proportions,
                      const float* score_gradients, Index score_stride, Index n_documents,
                      float* gradient);
};

namespace baseline {
extern const Kernel kKernel;
}
namespace avx2 {
extern const Kernel kKernel;
}
namespace avx512 {
extern const Kernel kKernel;
}

}  // namespace bplda
