#pragma once

#include "interpreter/interpreter.hpp"

namespace tsensor {

/// Forgets what the IPython command of a Magic node may have changed in the main module.
Value evaluate_magic(Activation& act, const Node& magic);
/// A name that a notebook has without importing it, such as `display`; otherwise Unbound.
Value ipython_builtin(Activation& act, Name name);

}  // namespace tsensor
