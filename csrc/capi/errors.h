#pragma once

#include <stdexcept>
#include <string>

#include "bplda/bplda.h"
#include "core/errors.h"

namespace bplda::capi {

// A model file that cannot be loaded, with the status that the C API returns for it.
struct InvalidModelFile : std::runtime_error {
  static constexpr char kSubject[] = "The model file ";

  // `problem` completes a sentence whose subject is the file: "is truncated."
  InvalidModelFile(bplda_status code, const std::string& problem)
      : std::runtime_error(kSubject + problem), status(code) {}
  [[nodiscard]] const char* problem() const { return what() + sizeof kSubject - 1; }

  bplda_status status;
};

[[noreturn]] inline void throw_invalid_model(const std::string& problem) {
  throw InvalidModelFile(BPLDA_ERROR_MODEL, "is " + problem + ".");
}

}  // namespace bplda::capi
