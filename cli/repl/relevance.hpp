#pragma once

#include <vector>

#include "interpreter/evaluator.hpp"

namespace tsensor {

/// The `earlier` entries that may bear on `entry`, and then that one. Notes and hints evaluate them
/// many times, so plain assignments which share no variable with the others are left out.
std::vector<SharedSource> entries_behind(const SharedSource& entry,
                                         const std::vector<SharedSource>& earlier);

}  // namespace tsensor
