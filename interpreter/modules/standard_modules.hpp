#pragma once

#include <string_view>

namespace tsensor {

/// The builtins that `from numpy import *` and `from pylab import *` replace.
inline constexpr std::string_view kShadowedBuiltins[] = {"abs", "all", "any", "bool",  "divmod",
                                                         "max", "min", "pow", "round", "sum"};

/// Whether Python has this top-level module before it looks at `sys.path`.
bool is_built_in_module(std::string_view name);
/// Whether every supported Python has it, on every platform.
bool is_standard_module(std::string_view name);

}  // namespace tsensor
