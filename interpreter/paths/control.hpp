#pragma once

#include "interpreter/interpreter.hpp"

/// Following several paths at once: branches, loops and exceptions.
namespace tsensor {

// branches.cpp

/// Runs the arm that `condition` selects, or both, and joins those that go on. `guard` is the
/// expression that gave the condition.
Flow branch(Activation& act, Size condition, Action<Flow> then, Action<Flow> otherwise,
            const Node* guard = nullptr);
Value choose(Activation& act, Size condition, Action<Value> then, Action<Value> otherwise,
             const Node* guard = nullptr);
/// The current path has ended with `flow`: sets it aside, or drops it if it raised, and goes on
/// with `other`.
void set_aside(Activation& act, Flow flow, std::unique_ptr<World> other);
/// Brings the paths of `exit` back. `arrives` says whether the current path joins them, with
/// `act.result` as its value; if not, `flow` is how it ended. False if no path goes on.
bool rejoin(Activation& act, Exit& exit, bool arrives, Flow flow);

// alternative_paths.cpp

/// Runs `action` on each thing that `value` may be, and joins the paths that go on. A failure
/// counts only if every one of them fails.
Value for_each_alternative(Interpreter& in, const Value& value,
                           const std::function<Value(const Value&)>& action);

// loops.cpp

Flow execute_for(Activation& act, const Node& statement);
Flow execute_while(Activation& act, const Node& statement);
/// Runs `turn` on every item, as a `for` loop would.
Flow for_each(Activation& act, Action<Value> iterable, const std::function<Flow(Value)>& turn,
              const Node* otherwise = nullptr);

// handlers.cpp

Flow execute_try(Activation& act, const Node& statement);
Flow execute_with(Activation& act, const Node& statement);
/// Whether a block that is running would catch an exception of this class.
bool is_caught(Interpreter& in, const Ref<Class>& type);
/// The current path has raised and is about to be dropped: keeps its state for those blocks.
void keep_for_handlers(Interpreter& in);
/// Notes that the running function has a block or a call that is meant to fail.
void note_expected_failure(Interpreter& in);

// exceptions.cpp

Flow execute_raise(Activation& act, const Node& statement);
Flow execute_assert(Activation& act, const Node& statement);
/// Whether a condition takes a remainder, as one does that requires a size to divide another.
bool tests_divisibility(const Node& condition);
Flow take_raised(Activation& act, Raised raised);
Flow take_error(Activation& act, const PythonError& error);
Flow give_up_path(Activation& act);
void note_unwinding(const Activation& act);
/// Runs `action`, and turns what it throws into a Flow.
template <typename Callable>
Flow guarded(Activation& act, const Callable& action) {
  try {
    return action();
  } catch (Raised& raised) {
    return take_raised(act, std::move(raised));
  } catch (const PythonError& error) {
    return take_error(act, error);
  } catch (const CannotTell&) {
    return give_up_path(act);
  } catch (...) {
    note_unwinding(act);
    throw;
  }
}
Flow raise_value(Activation& act, const Value& exception);
/// The object that a handler receives.
const Value& exception_of(Interpreter& in, Raised& raised);
/// Ends the current path without a report.
Flow abandon_path(Interpreter& in);
Ref<Class> exception_class(Interpreter& in, std::string_view name);

}  // namespace tsensor
