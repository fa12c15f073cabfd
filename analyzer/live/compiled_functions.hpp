#pragma once

#include <string_view>

#include "interpreter/values/functions.hpp"

/// Finding the source of a function that Python has compiled.
namespace tsensor {

/// The function whose code object has this name and first line, with frames for the scopes around
/// it in which every variable is Unknown. Null if there is none, or if two lambdas share the line.
Ref<Function> compiled_function(const SourceFile& file, std::string_view name, int line,
                                const Ref<Module>& globals);

/// Gives a value to a variable of those scopes. `__class__` is what `super()` starts after.
void set_free_variable(Function& function, Name name, const Value& value);

}  // namespace tsensor
