#pragma once

#include "kernel/kernel.h"
#include "simd/dispatch.h"

namespace bplda {

// `set` must be supported.
const Kernel& get_kernel(InstructionSet set);

constexpr Index round_up_to_padding(Index length) {
  return (length + kPadding - 1) / kPadding * kPadding;
}

// Returns the workspace size, in floats, for a document of `length` distinct words.
Index compute_workspace_size(const Model& model, Index length, bool is_training);

}  // namespace bplda
