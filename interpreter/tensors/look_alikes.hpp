#pragma once

#include "interpreter/interpreter.hpp"

/// A tuple or list of tensors that is used as one tensor, as when an LSTM's result is not unpacked.
/// Python's own error for that is a tensor problem, so it is reported in Python files too.
namespace tsensor {

/// Whether `name` is an attribute of tensors that no builtin type has.
bool is_tensor_name(Name name);

/// Fails if `object` is such a container. `use` completes "..., so it".
void refuse_container_of_tensors(Interpreter& in, const Value& object, std::string_view use,
                                 std::string_view exception);

}  // namespace tsensor
