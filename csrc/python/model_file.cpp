#include "capi/model_file.h"

#include "capi/errors.h"
#include "python/bindings.h"

namespace bplda::python {
namespace {

// Returns {name: (dtype name, shape, bytes)}. Each NumPy array of bytes owns its buffer.
py::dict convert_arrays(capi::ModelFile& file) {
  py::dict arrays;
  for (auto& [name, array] : file.take_arrays()) {
    py::list shape;
    for (const Index length : array.entry.shape) shape.append(length);
    const auto* start = reinterpret_cast<const std::uint8_t*>(array.bytes.data());
    const Array<std::uint8_t> bytes(array.entry.end - array.entry.start, start,
                                    py::cast(std::move(array.bytes)));
    arrays[py::str(name)] = py::make_tuple(array.entry.type, shape, bytes);
  }
  return arrays;
}

// `file_name` stays a Python string, because a path need not be encodable as UTF-8.
py::dict read_arrays(const py::str& file_name, const py::function& read_into, Index size,
                     const py::function& parse_description) try {
  const capi::Input input{
      size, [&](char* output, Index n_bytes) {
        return read_into(py::memoryview::from_memory(output, n_bytes)).cast<Index>() == n_bytes;
      }};
  capi::ModelFile file(
      input, [&](const std::string& description) { parse_description(description); },
      [](const std::string&) { return true; });
  return convert_arrays(file);
} catch (const capi::InvalidModelFile& error) {
  py::set_error(py::module_::import("pybplda._core").attr("InvalidModelFile"),
                py::str("{} {}").format(file_name, error.problem()));
  throw py::error_already_set();
}

}  // namespace

void bind_model_file(py::module_& module) {
  using namespace py::literals;
  [[maybe_unused]] const py::class_<Buffer<char>> owner(module, "Bytes");
  [[maybe_unused]] const py::exception<capi::InvalidModelFile> error_type(module,
                                                                          "InvalidModelFile");
  module.def("read_arrays", &read_arrays, "file_name"_a, "read_into"_a, "size"_a,
             "parse_description"_a);
}

}  // namespace bplda::python
