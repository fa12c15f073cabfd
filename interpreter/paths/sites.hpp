#pragma once

#include "interpreter/interpreter.hpp"
#include "interpreter/values/losses.hpp"

/// Placing what happens in library code at an expression of the user's.
namespace tsensor {

Value at_watched_site(Activation& act, const Node& node, std::span<const Operand> operands,
                      const Value& callee, Action<Value> action);
/// Runs `action` for the expression `node`. In the user's source this is where an op's failure is
/// placed, and reported unless the program catches it.
template <typename Callable>
Value at_site(Activation& act, const Node& node, std::span<const Operand> operands,
              const Value& callee, const Callable& action) {
  act.node = &node;
  if (act.is_model && LossTrace::current() == nullptr) return action();
  return at_watched_site(act, node, operands, callee, action);
}
[[noreturn]] void throw_failure(Interpreter& in, const OpFailure& failure, Library library);
/// A failure that has yet to be given a place.
Raised unplaced_failure(std::string_view code, std::string message, Ref<Class> type);
/// Fills in the place of a failure, and the calls that led there.
void locate(Interpreter& in, Failure& failure, const Node& node);
/// Tells the observer, and ends a dynamic run. Gives the guess for which it was held back, if any.
std::optional<Guess> report(Interpreter& in, Failure& failure);
void report_uncaught(Interpreter& in, const Raised& raised, bool only_tensor_problems);
/// A run cannot take back what it prints or whether it ends, so before either it stops if the
/// current path may not be the real one.
void stop_if_undecided(Interpreter& in, std::string_view effect);
/// Counts what is being evaluated as undecided, since it was not followed to its end.
void note_abandoned(Interpreter& in, std::string_view reason);
void mark_undecided(Interpreter& in);
void note_unmodelled(Interpreter& in, std::string_view what);
/// The user's expression that library code is working for.
Place user_site(const Interpreter& in);
/// The innermost place in the user's source; its file is null if there is none.
Place user_place(const Interpreter& in);

}  // namespace tsensor
