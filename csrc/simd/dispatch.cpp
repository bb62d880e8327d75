#include "simd/dispatch.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <stdexcept>

namespace bplda {

const char* get_instruction_set_name(InstructionSet set) {
  switch (set) {
    case InstructionSet::kAvx512:
      return "avx512";
    case InstructionSet::kAvx2:
      return "avx2";
    default:
      return "baseline";
  }
}

std::vector<InstructionSet> list_instruction_sets() {
  std::vector<InstructionSet> sets{InstructionSet::kBaseline};
#ifdef BPLDA_X86_KERNELS
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    sets.push_back(InstructionSet::kAvx2);
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
      sets.push_back(InstructionSet::kAvx512);
    }
  }
#endif
  return sets;
}

InstructionSet parse_instruction_set(const std::string& name) {
  std::string lowercase_name = name;
  std::transform(name.begin(), name.end(), lowercase_name.begin(),
                 [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  std::string choices;
  for (const InstructionSet set : list_instruction_sets()) {
    if (lowercase_name == get_instruction_set_name(set)) return set;
    choices += (choices.empty() ? "" : ", ") + std::string(get_instruction_set_name(set));
  }
  throw std::invalid_argument("PYBPLDA_ISA is '" + name + "', but this CPU supports: " + choices);
}

InstructionSet get_default_instruction_set() {
  const char* name = std::getenv("PYBPLDA_ISA");
  if (name != nullptr && *name != '\0') return parse_instruction_set(name);
  return list_instruction_sets().back();
}

}  // namespace bplda
