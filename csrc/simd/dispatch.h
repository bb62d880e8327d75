// Runtime selection among the instruction sets that both the build and the CPU support.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace bplda {

enum class InstructionSet : std::uint8_t { kBaseline, kAvx2, kAvx512 };

const char* get_instruction_set_name(InstructionSet set);

// Returns the supported sets, narrowest first. The result is never empty.
std::vector<InstructionSet> list_instruction_sets();

// Ignores case. Throws std::invalid_argument if `name` is unknown or not supported.
InstructionSet parse_instruction_set(const std::string& name);

// Returns the set named by the environment variable PYBPLDA_ISA, or else the widest supported.
InstructionSet get_default_instruction_set();

}  // namespace bplda
