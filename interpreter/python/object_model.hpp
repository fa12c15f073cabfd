#pragma once

#include "interpreter/interpreter.hpp"

/// Classes, their instances and their special methods.
namespace tsensor {

// classes.cpp

Value define_class(Activation& act, const Node& statement);
Ref<Class> make_class(Interpreter& in, Name name, const Values& bases);
Value instantiate(Interpreter& in, const Ref<Class>& type, Arguments arguments);
/// `int`, `object`, `ValueError`.
Ref<Class> builtin_class(Interpreter& in, Name name);
/// Whether `name` is a type that C++ implements.
bool is_builtin_type(std::string_view name);

// attributes.cpp

/// What `member`, found on `type`, gives when it is read through `self` (Unbound for the class).
Value bind_member(Interpreter& in, const Value& member, const Value& self, const Value& type);
/// A special method that `object`'s class defines in source, bound; otherwise Unbound.
Value special_method(Interpreter& in, const Value& object, Name name);
void store_attribute_plainly(Interpreter& in, const Value& object, Name name, Value value);

// operators.cpp

/// `target op= operand`: the value to store back.
Value binary_in_place(Interpreter& in, Operator op, const Value& target, const Value& operand);

// arithmetic.cpp

/// Empty unless both are Python numbers, known or not.
std::optional<Value> number_binary(Operator op, const Value& left, const Value& right);
std::optional<Value> number_unary(Operator op, const Value& operand);

// subscripts.cpp

/// An iterator over `get(0)` ... `get(length - 1)`.
Ref<Iterator> make_sequence(Size length, Value get);

}  // namespace tsensor
