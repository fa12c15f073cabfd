#pragma once

#include "interpreter/interpreter.hpp"

/// Placing what happens in library code at an expression of the user's.
namespace tsensor {

/// Runs `action` for the expression `node`. In the user's source this is where an op's failure is
/// placed, and reported unless the program catches it.
Value at_site(Activation& act, const Node& node, std::span<const Operand> operands,
              const Value& callee, Action<Value> action);
[[noreturn]] void throw_failure(Interpreter& in, const OpFailure& failure, Library library);
/// A failure that has yet to be given a place.
Raised unplaced_failure(std::string_view code, std::string message, Ref<Class> type);
/// Fills in the place of a failure, and the calls that led there.
void locate(Interpreter& in, Failure& failure, const Node& node);
/// Tells the observer, and ends a dynamic run.
void report(Interpreter& in, const Failure& failure);
void report_uncaught(Interpreter& in, const Raised& raised, bool only_tensor_problems);
void mark_undecided(Interpreter& in);
void note_unmodelled(Interpreter& in, std::string_view what);
/// The innermost place in the user's source; its file is null if there is none.
Place user_place(const Interpreter& in);

}  // namespace tsensor
