// The model file's container: a safetensors file that ends in a checksum.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "capi/header.h"
#include "core/buffer.h"

namespace bplda::capi {

// A sequential byte stream of known size.
struct Input {
  Index size = 0;
  std::function<bool(char* output, Index n)> read;  // returns false on failure
};

Input open_file(const char* path);
Input open_memory(const void* bytes, Index size);

class ModelFile {
 public:
  struct Array {
    ArrayEntry entry;
    Buffer<char> bytes;
  };

  // Validates the layout and the checksum, or throws InvalidModelFile. Each array for which
  // `should_load` is true is read directly into its own aligned buffer; the others are only
  // checksummed. Costs O(input.size).
  ModelFile(const Input& input, const VersionCheck& version_check,
            bool (*should_load)(const std::string& name));

  [[nodiscard]] const std::string& description() const { return description_; }
  [[nodiscard]] bool has_prefix(const std::string& prefix) const;

  // These throw std::invalid_argument unless the array exists with the given type and shape.
  [[nodiscard]] Index get_length(const std::string& name) const;  // of a one-dimensional array
  [[nodiscard]] const void* get_data(const std::string& name, const char* type,
                                     const std::vector<Index>& shape) const;

  void discard_array(const std::string& name) { arrays_.erase(name); }
  std::map<std::string, Array> take_arrays() { return std::move(arrays_); }

 private:
  [[nodiscard]] const Array& find_array(const std::string& name) const;

  std::string description_;
  std::map<std::string, Array> arrays_;
};

}  // namespace bplda::capi
