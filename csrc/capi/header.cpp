// The only file that includes the JSON library, which is slow to compile. Its parser is not
// recursive, but copying or printing a nested value is, so values are accessed only by reference.
#include "capi/header.h"

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "capi/errors.h"
#include "core/enum_names.h"

namespace bplda::capi {
namespace {

using Json = nlohmann::json;

constexpr Index kLatestFormatVersion = 2;
constexpr Index kMaxSize = std::numeric_limits<Index>::max() / 4;

Json parse_json(std::string_view text) {
  return Json::parse(text.data(), text.data() + text.size());
}

const std::string& get_string(const Json& value) { return value.get_ref<const std::string&>(); }
const Json::array_t& get_array(const Json& value) { return value.get_ref<const Json::array_t&>(); }

Index parse_integer(const Json& value, Index min_value, Index max_value, const std::string& name) {
  check_argument(value.is_number_unsigned(), name, " is not a nonnegative integer");
  const auto integer = value.get<std::uint64_t>();
  check_argument(integer >= std::uint64_t(min_value) && integer <= std::uint64_t(max_value), name,
                 " is ", integer, ", outside the range [", min_value, ", ", max_value, "]");
  return value.get<Index>();
}

float parse_float_setting(const Json& inference, const std::string& name) {
  const auto value = inference.at(name).get<double>();
  check_argument(value >= 0 && value <= 1e6, name, " is ", value, ", outside the range [0, 1e6]");
  return static_cast<float>(value);
}

Index get_item_size(const std::string& type) {
  if (type == "U8" || type == "I8" || type == "BOOL") return 1;
  if (type == "U16" || type == "I16" || type == "F16" || type == "BF16") return 2;
  if (type == "U32" || type == "I32" || type == "F32") return 4;
  check_argument(type == "U64" || type == "I64" || type == "F64", "an array has the unknown type ",
                 type);
  return 8;
}

ArrayEntry parse_array_entry(const std::string& name, const Json& value) {
  const Json& offsets = value.at("data_offsets");
  ArrayEntry entry{name, get_string(value.at("dtype")), {}};
  entry.start = parse_integer(offsets.at(0), 0, kMaxSize, "the start of " + name);
  entry.end = parse_integer(offsets.at(1), entry.start, kMaxSize, "the end of " + name);
  Index size = get_item_size(entry.type);
  for (const Json& length : get_array(value.at("shape"))) {
    const Index max_value = kMaxSize / std::max<Index>(size, 1);
    size *= entry.shape.emplace_back(parse_integer(length, 0, max_value, "the shape of " + name));
  }
  check_argument(size == entry.end - entry.start, name, " has ", entry.end - entry.start,
                 " bytes, but its shape requires ", size);
  return entry;
}

// Formats each name as Python's `str` does.
NameList parse_names(const Json& list) {
  NameList names;
  for (const Json& name : get_array(list)) {
    check_argument(name.is_primitive(), "a name is neither a string nor a number");
    std::optional<std::string>& text = names.emplace_back();
    if (name.is_string()) text = get_string(name);
    if (name.is_number()) text = name.dump();
    if (name.is_boolean()) text = name.get<bool>() ? "True" : "False";
  }
  return names;
}

bplda_task parse_task(const Json& description) {
  const std::string& estimator = get_string(description.at("estimator"));
  const bool is_classifier = estimator == "BPsLDAClassifier";
  const bool is_regressor = estimator == "BPsLDARegressor";
  if (!is_classifier && !is_regressor && estimator != "BPLDA" && estimator != "PLSA") {
    throw_invalid_model("not a topic model: it contains a " + estimator +
                        ", which libbplda does not support");
  }
  const Head head = parse_head(get_string(description.at("inference").at("head")));
  if (is_classifier && head == Head::kSoftmax) return BPLDA_TASK_CLASSES;
  if (is_classifier && head == Head::kSigmoid) return BPLDA_TASK_LABELS;
  if (is_regressor && head == Head::kGaussian) return BPLDA_TASK_VALUES;
  check_argument(!is_classifier && !is_regressor && head == Head::kNone,
                 "its head is not valid for the estimator ", estimator);
  return BPLDA_TASK_TOPICS;
}

InferenceSettings parse_inference_settings(const Json& inference) {
  constexpr Index kMaxLayers = 10'000;
  constexpr std::size_t kKeyCount = 6;
  // Ignoring an unknown key could silently change the results.
  check_argument(inference.size() == kKeyCount, "inference has ", inference.size(),
                 " keys, expected ", kKeyCount);
  return {parse_step_rule(get_string(inference.at("step_rule"))),
          parse_integer(inference.at("n_layers"), 1, kMaxLayers, "n_layers"),
          parse_float_setting(inference, "step_size"),
          inference.at("log_counts").get<bool>(),
          parse_head(get_string(inference.at("head"))),
          parse_float_setting(inference, "gamma")};
}

}  // namespace

void check_version(const std::string& description) {
  const Index version =
      parse_integer(parse_json(description).at("format_version"), 0, kMaxSize, "format_version");
  if (version >= 1 && version <= kLatestFormatVersion) return;
  throw InvalidModelFile(BPLDA_ERROR_VERSION, "has format version " + std::to_string(version) +
                                                  ", but this release reads only versions 1 to " +
                                                  std::to_string(kLatestFormatVersion) +
                                                  ". Upgrade libbplda.");
}

Header parse_header(std::string_view text, const VersionCheck& version_check) try {
  const Json json = parse_json(text);
  Header header{{}, get_string(json.at("__metadata__").at("pybplda"))};
  version_check(header.description);
  for (const auto& [name, value] : json.get_ref<const Json::object_t&>()) {
    if (name != "__metadata__") header.arrays.push_back(parse_array_entry(name, value));
  }
  std::sort(header.arrays.begin(), header.arrays.end(), [](const auto& a, const auto& b) {
    return std::tie(a.start, a.end) < std::tie(b.start, b.end);
  });
  Index end = 0;
  for (const ArrayEntry& entry : header.arrays) {
    check_argument(entry.start == std::exchange(end, entry.end),
                   "its arrays overlap or leave gaps");
  }
  return header;
} catch (const Json::exception&) {
  throw_invalid_model("not a pybplda model, or its header is damaged");
} catch (const std::invalid_argument& error) {
  throw_invalid_model(std::string("damaged in its header: ") + error.what());
}

Description parse_description(std::string_view text) try {
  const Json json = parse_json(text);
  Description description;
  description.task = parse_task(json);
  description.settings = parse_inference_settings(json.at("inference"));
  const Json& attributes = json.at("attributes");
  description.n_words = parse_integer(attributes.at("n_features_in_"), 1,
                                      std::numeric_limits<WordId>::max(), "n_features_in_");
  if (description.task == BPLDA_TASK_CLASSES || description.task == BPLDA_TASK_LABELS) {
    NameList& names = description.class_names = parse_names(attributes.at("classes_").at("array"));
    check_argument(std::count(names.begin(), names.end(), std::nullopt) == 0,
                   "a class has no name");
  }
  if (description.task == BPLDA_TASK_LABELS) {
    description.always_labeled = attributes.at("always_labelled_").get<bool>();
  }
  const auto topic_names = attributes.find("given_topic_names_");
  if (topic_names != attributes.end() && !topic_names->is_null())
    description.topic_names = parse_names(*topic_names);
  return description;
} catch (const Json::exception& error) {
  throw std::invalid_argument(error.what());
}

}  // namespace bplda::capi
