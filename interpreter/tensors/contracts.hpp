#pragma once

#include <memory>

#include "interpreter/interpreter.hpp"

/// Shape annotations in jaxtyping's syntax.
namespace tsensor {

bool has_contracts(Interpreter& in, const Code& code);
/// Checks a call's arguments, and gives unknown ones their declared shapes. Null without contracts.
std::unique_ptr<SizeNames> check_arguments(Interpreter& in, Frame& frame);
Value check_result(Activation& act, const Node& expression, const Value& result);
/// `x: annotation = value`, where `value` is Unbound for a bare declaration.
Value check_variable(Activation& act, const Node& statement, const Value& value);
/// The declaration of the field `name` in a class or in one that it inherits from. Null if there is
/// none.
Place field_annotation(const Class& type, Name name);
Value check_field(Interpreter& in, const Instance& instance, Name name, const Value& value);
/// A value that stands for everything that the annotation allows; Unbound if it is no contract.
Value declared_value(Interpreter& in, Place annotation, SizeNames& names);
/// An instance of the class `type` whose fields are as declared; Unbound unless one has a contract.
Value declared_record(Interpreter& in, const Value& type);

}  // namespace tsensor
