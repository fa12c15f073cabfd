#pragma once

#include "interpreter/interpreter.hpp"

/// What PyTorch does around a program's own calls. Models are composed from the same functions,
/// for which none of it holds.
namespace tsensor {

/// Calls a function with its arguments converted as autocast would convert them.
Value call_under_autocast(Interpreter& in, Function& function, const Arguments& arguments);

/// Whether this is a PyTorch tensor whose axes are known to be out of order in memory.
bool is_permuted(const Value& value);
/// The result of the function `name`, in the memory order of its permuted first operand if it works
/// element by element.
Value follow_layout(Interpreter& in, std::string_view name, const Value& operand, Value result);

/// For a layer's tensor: forgets its values, device, strides and gradient, and a floating dtype.
void keep_only_shape(TensorObject& object);

/// The keyword arguments, as `**kwargs` would hold them.
Ref<Dict> keywords_of(const Arguments& arguments);

}  // namespace tsensor
