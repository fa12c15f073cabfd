#pragma once

#include <string>
#include <vector>

#include "analyzer/hints/trial.hpp"

namespace tsensor::hints {

/// One error, and the edits that might mend it, likeliest first.
struct Problem {
  /// The failing expression.
  Extent failure;
  std::string message;
  Target target;
  std::vector<Candidate> candidates;
};

/// Tries candidates, within a budget of work for the whole file, and gives each problem's hints.
std::vector<std::vector<Hint>> find_hints(const SharedSource& file, const CheckOptions& options,
                                          const Baseline& baseline, std::vector<Problem> problems);

}  // namespace tsensor::hints
