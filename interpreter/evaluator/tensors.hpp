#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "interpreter/evaluator/interpreter.hpp"
#include "runtime/op.hpp"

/// Where Python meets the runtime.
namespace tsensor {

// bridge.cpp

Datum to_datum(Interpreter& in, const Value& value);
Value from_datum(Datum datum, Library library);
/// Runs one op, and turns its outcome into a value, a failure or an undecided site.
Value run_op(Interpreter& in, Library library, std::string_view name,
             std::span<const Datum> arguments, const std::function<Datum(Call&)>& body);
Value call_op(Interpreter& in, const Op& op, const Arguments& arguments);
/// The dialect of the running model, or else of the first tensor among `arguments`.
Library calling_library(const Interpreter& in, const Values& arguments = {});

// library_calls.cpp

/// Handles the derived forms, and converts arguments as the model's annotations say.
Value call_model(Interpreter& in, Function& function, Arguments arguments);
/// False if the call's result has to be Unknown.
bool convert_arguments(Interpreter& in, Frame& frame);
/// For `add_`, the form of `module`'s `add` that works in place; otherwise Unbound.
Value in_place_form(Interpreter& in, Module& module, Name name);

// tensor_protocol.cpp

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

// unknowns.cpp

/// An Unknown taken for a tensor. Its shape is the same each time, so what is learned of it stays.
Value as_tensor(const Value& unknown, Library library);
Value unknown_attribute(Interpreter& in, const Value& unknown, Name name);
/// The library that Unknown operands certainly come from, if they are tensors of known rank.
std::optional<Library> library_of_unknowns(Interpreter& in, const Value& left, const Value& right);
/// `callee` is the expression that was called, where there is one.
Value call_unknown(Interpreter& in, const Value& function, const Arguments& arguments,
                   const Node* callee = nullptr);

// open_shapes.cpp

Value open_shape_item(Interpreter& in, const OpenShape& shape, const Value& index);
Value open_shape_binary(Operator op, const Value& left, const Value& right);

}  // namespace tsensor
