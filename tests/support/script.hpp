#pragma once

#include <string>
#include <vector>

#include "interpreter/evaluator.hpp"

/// Scripts that state their own expectations; `docs/testing.md` has the format.
namespace tsensor::testing {

/// Runs a script in the modes that it names, or else in `default_modes`, and fails the current test
/// for each expectation that is not met.
void check_script(const SharedSource& script, const std::vector<std::string>& default_modes);

/// What `tsensor check` prints for a script in the first of its modes, with the codes that it
/// expects turned on.
std::string wording_of(const SharedSource& script);

}  // namespace tsensor::testing
