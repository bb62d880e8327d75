// The parsed JSON header of a model file. docs/model-file.md specifies it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bplda/bplda.h"
#include "kernel/types.h"

namespace bplda::capi {

struct ArrayEntry {
  std::string name;
  std::string type;
  std::vector<Index> shape;
  Index start = 0;  // in bytes, from the end of the header
  Index end = 0;
};

struct Header {
  std::vector<ArrayEntry> arrays;  // in file order; contiguous, with sizes that match shapes
  std::string description;
};

using NameList = std::vector<std::optional<std::string>>;

struct Description {
  InferenceSettings settings;
  bplda_task task = BPLDA_TASK_TOPICS;
  Index n_words = 0;
  bool always_labeled = false;
  NameList class_names;
  NameList topic_names;
};

// Called with the description before the arrays are parsed. Throws if its version is unsupported.
using VersionCheck = std::function<void(const std::string& description)>;
void check_version(const std::string& description);

// Throws InvalidModelFile.
Header parse_header(std::string_view text, const VersionCheck& version_check);

// Throws InvalidModelFile, or std::invalid_argument with the inconsistency.
Description parse_description(std::string_view text);

}  // namespace bplda::capi
