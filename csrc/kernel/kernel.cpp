// Compiled once for each instruction set, with BPLDA_ISA as its name.
#include "kernel/kernel.h"

#include "kernel/coef_update.h"
#include "kernel/column_update.h"
#include "kernel/document_pass.h"
#include "kernel/path.h"
#include "kernel/word_update.h"

namespace bplda::BPLDA_ISA {

const Kernel kKernel = {predict_document,
                        compute_document_gradient,
                        evaluate_path_point,
                        accumulate_gradient,
                        apply_adagrad_update,
                        apply_online_em_update,
                        accumulate_squared_gradients,
                        apply_mirror_descent_update,
                        update_coef};

}  // namespace bplda::BPLDA_ISA
