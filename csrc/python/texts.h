#pragma once

#include "python/bindings.h"

namespace bplda::python {

// Returns views on the strings' buffers. The tuple is immutable, so they stay valid while the GIL
// is released.
inline std::vector<Text> get_text_views(const py::tuple& strings) {
  std::vector<Text> texts(strings.size());
  for (std::size_t i = 0; i < texts.size(); ++i) {
    PyObject* string = PyTuple_GET_ITEM(strings.ptr(), i);
    if (PyUnicode_Check(string) == 0) {
      throw py::type_error("document " + std::to_string(i) + " is not a string");
    }
    const int width = PyUnicode_KIND(string);
    const Encoding encoding =
        width == 1 ? Encoding::kUnits8 : (width == 2 ? Encoding::kUnits16 : Encoding::kUnits32);
    texts[i] = {PyUnicode_DATA(string), PyUnicode_GET_LENGTH(string), encoding};
  }
  return texts;
}

}  // namespace bplda::python
