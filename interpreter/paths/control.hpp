#pragma once

#include "interpreter/interpreter.hpp"

/// Following several paths at once: branches, loops and exceptions.
namespace tsensor {

// branches.cpp

/// Runs the arm that `condition` selects, or both, and joins those that go on.
Flow branch(Activation& act, Size condition, Action<Flow> then, Action<Flow> otherwise);
Value choose(Activation& act, Size condition, Action<Value> then, Action<Value> otherwise);
/// The current path has ended with `flow`: sets it aside, or drops it if it raised, and goes on
/// with `other`.
void set_aside(Activation& act, Flow flow, std::unique_ptr<World> other);
/// Brings the paths of `exit` back. `arrives` says whether the current path joins them, with
/// `act.result` as its value; if not, `flow` is how it ended. False if no path goes on.
bool rejoin(Activation& act, Exit& exit, bool arrives, Flow flow);

// loops.cpp

Flow execute_for(Activation& act, const Node& statement);
Flow execute_while(Activation& act, const Node& statement);
/// Runs `turn` on every item, as a `for` loop would.
Flow for_each(Activation& act, Action<Value> iterable, const std::function<Flow(Value)>& turn,
              const Node* otherwise = nullptr);

// exceptions.cpp

Flow execute_try(Activation& act, const Node& statement);
Flow execute_with(Activation& act, const Node& statement);
Flow execute_raise(Activation& act, const Node& statement);
Flow execute_assert(Activation& act, const Node& statement);
/// Runs `action`, and turns what it throws into a Flow.
Flow guarded(Activation& act, Action<Flow> action);
Flow raise_value(Activation& act, const Value& exception);
/// Ends the current path without a report.
Flow abandon_path(Interpreter& in);
/// Whether a block that is running would catch an exception of this class.
bool is_caught(Interpreter& in, const Ref<Class>& type);
Ref<Class> exception_class(Interpreter& in, std::string_view name);
/// Whether source text such as a decorator's says that a failure is expected.
bool expects_failure(std::string_view text);

}  // namespace tsensor
