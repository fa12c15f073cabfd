#pragma once

#include <optional>

#include "interpreter/interpreter.hpp"

/// The class of a tensor: a program's own subclasses, and tensors whose class is not certain.
namespace tsensor {

/// The subclass of a library's tensors that the program defined, if `value` is one; otherwise null.
const Class* own_tensor_class(const Value& value);
/// Calls a special method such as `__getitem__`, if the program's subclass defines it.
std::optional<Value> call_tensor_override(Interpreter& in, const Value& tensor, Name name,
                                          Values arguments = {});
/// Whether an operand's class takes over all of PyTorch's functions, which are then not followed.
bool overrides_torch_functions(const Values& operands);
/// PyTorch gives a result the subclass of its operands, unless that is one of parameters.
void inherit_tensor_class(const Value& operand, const Value& result);

/// Notes that the NumPy arrays in `value` may stand for another library's from now on.
void presume_arrays(const Value& value, int depth = 3);
/// Settles whether the result of a program's call of `function` is of the plain class.
void follow_tensor_class(const Function& function, const Arguments& arguments, const Value& result);

}  // namespace tsensor
