#include "capi/model_file.h"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "capi/crc32.h"
#include "capi/errors.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "arrays are used as the file stores them");

namespace bplda::capi {
namespace {

constexpr Index kMaxHeaderBytes = 100'000'000;  // the limit of safetensors
constexpr Index kChunkBytes = Index{1} << 18;   // stays in the cache for the checksum

[[noreturn]] void throw_read_error(const std::string& problem) {
  throw InvalidModelFile(BPLDA_ERROR_FILE, "cannot be read: " + problem + ".");
}

// Reads from `input`, and maintains the checksum of all bytes read.
class ChecksumReader {
 public:
  explicit ChecksumReader(const Input& input) : input_(input) {}

  void read(char* output, Index size) {
    for (Index offset = 0; offset < size; offset += kChunkBytes) {
      const Index n = std::min(kChunkBytes, size - offset);
      if (!input_.read(output + offset, n))
        throw_read_error("it was truncated while being read, or an I/O error occurred");
      checksum_ = update_crc32(checksum_, output + offset, n);
    }
  }

  void skip_bytes(Index size) {
    char* scratch = scratch_.reserve(std::min(kChunkBytes, size));
    for (; size > 0; size -= kChunkBytes) read(scratch, std::min(kChunkBytes, size));
  }

  template <class Number>
  Number read_number() {
    Number value = 0;
    read(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }

  [[nodiscard]] std::uint32_t checksum() const { return checksum_; }

 private:
  const Input& input_;
  Buffer<char> scratch_;
  std::uint32_t checksum_ = 0;
};

// Verifies that `file_size` matches the header's arrays, and that the last one is the checksum.
Header read_header(ChecksumReader& reader, Index file_size, const VersionCheck& version_check) {
  if (file_size < 9) throw_invalid_model("not a pybplda model, or is truncated");
  const auto length = reader.read_number<std::int64_t>();
  if (reader.read_number<char>() != '{' || length < 2 || length > kMaxHeaderBytes) {
    throw_invalid_model("not a pybplda model, or is damaged at its start");
  }
  if (file_size < 8 + length)
    throw_invalid_model("truncated or damaged: it ends within its header");
  std::string text(length, '{');
  reader.read(text.data() + 1, length - 1);
  Header header = parse_header(text, version_check);
  if (header.arrays.empty() || header.arrays.back().name != "~checksum" ||
      header.arrays.back().end - header.arrays.back().start != 4) {
    throw_invalid_model("damaged in its header: it does not end in a checksum");
  }
  const Index expected = 8 + length + header.arrays.back().end;
  if (file_size != expected) {
    throw_invalid_model(std::string(file_size < expected ? "truncated" : "damaged") + ": it has " +
                        std::to_string(file_size) + " bytes, not " + std::to_string(expected));
  }
  return header;
}

}  // namespace

// mmap would save a copy, but overwriting the file would then change the model or crash the
// process.
Input open_file(const char* path) {
  const std::filesystem::path name = std::filesystem::u8path(path);
  std::error_code error;
  const bool is_regular = std::filesystem::is_regular_file(name, error);
  if (error) throw_read_error(error.message());
  if (!is_regular) throw_read_error("it is a directory, a pipe or a device");
  const auto file = std::make_shared<std::ifstream>(name, std::ios::binary | std::ios::ate);
  const std::streamoff size = file->tellg();
  if (!file->seekg(0)) throw_read_error(std::generic_category().message(errno));
  return {size, [file](char* output, Index n) { return !file->read(output, n).fail(); }};
}

Input open_memory(const void* bytes, Index size) {
  return {size, [next = static_cast<const char*>(bytes)](char* output, Index n) mutable {
            std::memcpy(output, next, n);
            next += n;
            return true;
          }};
}

ModelFile::ModelFile(const Input& input, const VersionCheck& version_check,
                     bool (*should_load)(const std::string&)) {
  ChecksumReader reader(input);
  Header header = read_header(reader, input.size, version_check);
  description_ = std::move(header.description);
  header.arrays.pop_back();
  for (const ArrayEntry& entry : header.arrays) {
    const Index size = entry.end - entry.start;
    if (should_load(entry.name)) {
      Array& array = arrays_[entry.name] = {entry, Buffer<char>::allocate_uninitialized(size)};
      reader.read(array.bytes.data(), size);
    } else {
      reader.skip_bytes(size);
    }
  }
  const std::uint32_t checksum = reader.checksum();
  if (reader.read_number<std::uint32_t>() != checksum) {
    throw_invalid_model("damaged: its checksum does not match its contents");
  }
}

bool ModelFile::has_prefix(const std::string& prefix) const {
  const auto next = arrays_.lower_bound(prefix);
  return next != arrays_.end() && next->first.rfind(prefix, 0) == 0;
}

Index ModelFile::get_length(const std::string& name) const {
  const std::vector<Index>& shape = find_array(name).entry.shape;
  check_argument(shape.size() == 1, name, " has the wrong shape: ", format_shape(shape),
                 ", expected one dimension");
  return shape[0];
}

const void* ModelFile::get_data(const std::string& name, const char* type,
                                const std::vector<Index>& shape) const {
  const Array& array = find_array(name);
  check_argument(array.entry.type == type, name, " has the wrong type: ", array.entry.type,
                 ", expected ", type);
  if (array.entry.shape != shape) throw_shape_error(name, array.entry.shape, shape);
  return array.bytes.data();
}

const ModelFile::Array& ModelFile::find_array(const std::string& name) const {
  const auto found = arrays_.find(name);
  if (found == arrays_.end()) throw std::invalid_argument(name + " is missing");
  return found->second;
}

}  // namespace bplda::capi
