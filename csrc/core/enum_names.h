// The names that step rules and heads have in Python and in model files.
#pragma once

#include <stdexcept>
#include <string>

#include "kernel/types.h"

namespace bplda {

inline StepRule parse_step_rule(const std::string& name) {
  if (name == "power") return StepRule::kPower;
  if (name == "constant") return StepRule::kConstant;
  if (name == "line_search_kl") return StepRule::kLineSearchKl;
  if (name == "line_search_l1") return StepRule::kLineSearchL1;
  throw std::invalid_argument("step_rule='" + name + "' is unknown");
}

inline Head parse_head(const std::string& name) {
  if (name == "none") return Head::kNone;
  if (name == "softmax") return Head::kSoftmax;
  if (name == "gaussian") return Head::kGaussian;
  if (name == "sigmoid") return Head::kSigmoid;
  throw std::invalid_argument("head='" + name + "' is unknown");
}

}  // namespace bplda
