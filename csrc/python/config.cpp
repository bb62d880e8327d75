#include <pybind11/stl.h>

#include "python/bindings.h"
#include "simd/dispatch.h"

namespace bplda::python {

void bind_config(py::module_& module) {
  module.attr("PADDING") = kPadding;
  module.attr("COMPILER") = BPLDA_COMPILER;
#ifdef _OPENMP
  module.attr("OPENMP") = true;
#else
  module.attr("OPENMP") = false;
#endif
  module.def("get_openmp_thread_limit", &get_openmp_thread_limit);
  module.def("get_instruction_set",
             [] { return get_instruction_set_name(get_default_instruction_set()); });
  module.def("list_instruction_sets", [] {
    std::vector<std::string> names;
    for (const InstructionSet set : list_instruction_sets())
      names.emplace_back(get_instruction_set_name(set));
    return names;
  });
}

}  // namespace bplda::python
