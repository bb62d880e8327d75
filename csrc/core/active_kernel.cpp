#include "core/active_kernel.h"

namespace bplda {

const Kernel& get_kernel([[maybe_unused]] InstructionSet set) {
#ifdef BPLDA_X86_KERNELS
  if (set == InstructionSet::kAvx512) return avx512::kKernel;
  if (set == InstructionSet::kAvx2) return avx2::kKernel;
#endif
  return baseline::kKernel;
}

Index compute_workspace_size(const Model& model, Index length, bool is_training) {
  const Index padded_length = round_up_to_padding(length);
  const Index n_slots = is_training ? model.settings.n_layers + 1 : 2;
  constexpr Index kAuxiliaryRows = 7;  // counts, weights, scratch space and gradients
  return padded_length * model.stride +
         (2 * n_slots + kAuxiliaryRows) * (padded_length + model.stride) +
         round_up_to_padding(n_slots) + round_up_to_padding(model.n_outputs);
}

}  // namespace bplda
