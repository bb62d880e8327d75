// Argument validation, with messages that are formatted only on failure.
#pragma once

#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "kernel/types.h"

namespace bplda {

// Throws std::invalid_argument with the concatenation of `parts` as its message.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void throw_invalid_argument(const Parts&... parts) {
  std::ostringstream message;
  message.imbue(std::locale::classic());
  (message << ... << parts);
  throw std::invalid_argument(message.str());
}

template <class... Parts>
void check_argument(bool condition, const Parts&... message_parts) {
  if (!condition) throw_invalid_argument(message_parts...);
}

inline std::string format_shape(const std::vector<Index>& shape) {
  std::string text;
  for (const Index length : shape) text += (text.empty() ? "" : ", ") + std::to_string(length);
  return "(" + text + ")";
}

[[noreturn]] inline void throw_shape_error(const std::string& name,
                                           const std::vector<Index>& actual,
                                           const std::vector<Index>& expected) {
  throw_invalid_argument(name, " has the wrong shape: ", format_shape(actual), ", expected ",
                         format_shape(expected));
}

}  // namespace bplda
