#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "interpreter/interpreter.hpp"
#include "interpreter/python/unknowns.hpp"
#include "runtime/op.hpp"

/// Where Python meets the runtime.
namespace tsensor {

// bridge.cpp

Datum to_datum(Interpreter& in, const Value& value);
Value from_datum(const Datum& datum, Library library);
/// Runs one op, and turns its outcome into a value, a failure or an undecided site.
Value run_op(Interpreter& in, Library library, const Op& op, std::span<const Datum> arguments);
Value call_op(Interpreter& in, const Op& op, const Arguments& arguments);
/// The dialect of the running model, or else of the first tensor among `arguments`.
Library calling_library(const Interpreter& in, const Values& arguments = {});
/// The library of the first tensor in `values` or in a sequence among them; NumPy if there is none.
Library library_among(const Values& values);

// library_calls.cpp

/// Handles the derived forms, and converts arguments as the model's annotations say.
Value call_model(Interpreter& in, Function& function, Arguments& arguments);
/// False if the call's result has to be Unknown.
bool convert_arguments(Interpreter& in, Frame& frame);
/// For `add_`, the form of `module`'s `add` that works in place; otherwise Unbound.
Value in_place_form(Interpreter& in, Module& module, Name name);

// tensor_protocol.cpp

/// The model of a method or property of `library`'s tensors; Unbound if there is none.
Value tensor_method(Interpreter& in, Library library, Name name);
/// Unbound if it is not modelled.
Value tensor_attribute(Interpreter& in, const Value& tensor, Name name);
void set_tensor_attribute(Interpreter& in, const Value& tensor, Name name, Value value);
Value dtype_attribute(Interpreter& in, const Value& dtype, Name name);
Value tensor_unary(Interpreter& in, Operator op, const Value& operand);
Value tensor_binary(Interpreter& in, Operator op, const Value& left, const Value& right);
/// Writes `result` into `target`, as `+=` and `out=` do.
void write_into(Interpreter& in, const Value& target, const Value& result);
Value tensor_item(Interpreter& in, const Value& tensor, const Value& index);
void set_tensor_item(Interpreter& in, const Value& tensor, const Value& index, const Value& value);
Size tensor_length(Interpreter& in, const Tensor& tensor);
/// Fails unless the tensor may have exactly one element.
Value tensor_scalar(Interpreter& in, const Tensor& tensor, bool for_truth);

// open_shapes.cpp

Value open_shape_item(Interpreter& in, const OpenShape& shape, const Value& index);
Value open_shape_binary(Operator op, const Value& left, const Value& right);

}  // namespace tsensor
