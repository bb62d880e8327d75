// The score that an explanation decomposes, as a function of the topic proportions.
#pragma once

#include <vector>

#include "kernel/types.h"

namespace bplda {

// Returns U theta in double precision.
std::vector<double> compute_raw_scores(const Model& model, const double* proportions);

// The raw score of `output` minus the log-sum-exp of the alternative classes' scores. Times gamma,
// that is the log-odds of the class. Only the softmax head has alternatives: class `against`, or
// all the other classes.
class Contrast {
 public:
  static constexpr Index kAllOthers = -1;

  Contrast(const Model& model, Index output, Index against);

  [[nodiscard]] double compute_value(const std::vector<double>& scores) const;

  // Returns a vector d over topics such that
  // compute_value(to) - compute_value(from) = d' (theta_to - theta_from).
  [[nodiscard]] std::vector<double> compute_secant(const std::vector<double>& from,
                                                   const std::vector<double>& to) const;

 private:
  [[nodiscard]] double compute_alternative_score(const std::vector<double>& scores) const;

  const Model& model_;
  Index output_;
  std::vector<Index> alternatives_;
};

}  // namespace bplda
