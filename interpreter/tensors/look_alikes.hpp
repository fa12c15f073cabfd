#pragma once

#include <string>
#include <string_view>

#include "interpreter/interpreter.hpp"

/// A value that is used as something which it resembles: a list of tensors as a tensor, one
/// library's tensor or dtype as another's, a method as an attribute. Python's own errors for these
/// are tensor problems, so they are reported in Python files too, with the spelling that was meant.
namespace tsensor {

/// Whether `name` is an attribute of tensors that no builtin type has.
bool is_tensor_name(Name name);
/// Whether `value` is certainly its library's own tensor, with no further members.
bool is_plain_tensor(const Value& value);
/// "a NumPy array", "an int": how a message calls the value.
std::string with_article(Interpreter& in, const Value& value);

/// Fails if `object` is a tuple or list of tensors, as when an LSTM's result is not unpacked. `use`
/// completes "..., so it".
void refuse_container_of_tensors(Interpreter& in, const Value& object, std::string_view use,
                                 std::string_view exception);

/// Whether `object` is a tensor that certainly lacks `name`, which another library's tensors have.
bool lacks_foreign_attribute(Interpreter& in, const Value& object, Name name);
/// Fails if so.
void refuse_foreign_attribute(Interpreter& in, const Value& object, Name name);
/// Fails if `object.name(...)` calls an attribute of a tensor, as `x.shape()` does.
void refuse_called_attribute(Interpreter& in, const Value& object, Name name);
/// Fails if `object` is a tensor's method that should have been called, as in `x.size[0]`.
void refuse_uncalled_method(Interpreter& in, const Value& object);
/// Fails if a program gives `function` a dtype of another library.
void refuse_foreign_dtype(Interpreter& in, const Function& function, const Arguments& arguments);
/// The same for PyTorch's `dim=` and `keepdim=`.
void refuse_foreign_keyword(Interpreter& in, const Function& function, const Arguments& arguments);
/// Fails if `value` is certainly something other than a PyTorch tensor. `use` completes
/// "... takes a tensor".
void refuse_other_than_torch(Interpreter& in, const Value& value, std::string_view use,
                             std::string_view exception = "TypeError");

}  // namespace tsensor
