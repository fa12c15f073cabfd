#pragma once

#include "interpreter/interpreter.hpp"

namespace tsensor {

/// Forgets what the IPython command of a Magic node may have changed in the main module.
Value evaluate_magic(Activation& act, const Node& magic);

}  // namespace tsensor
