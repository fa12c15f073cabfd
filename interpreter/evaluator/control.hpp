#pragma once

#include <string>

#include "interpreter/evaluator/interpreter.hpp"

/// Running statements and expressions.
namespace tsensor {

// statements.cpp

/// Throws LimitExceeded when the time is up or the user has interrupted.
void stop_if_due(const Interpreter& in);
/// Does so every few steps.
void count_step(Interpreter& in);
/// Whether the code is an entry, which runs in the main module but is not its file.
bool is_entry(const Activation& act);
/// Whether any mistake is reported here, and not only those about tensors.
bool is_strict(const Activation& act);
/// Never throws Raised or PythonError: those come back as Flow::Raise.
Flow execute(Activation& act, const Node& statement);
/// Runs a whole Code, joins its returns, and throws what it raises.
Value run_body(Activation& act);
/// Runs a module's statements. In static mode one that raises is skipped.
Value run_module(Interpreter& in, Module& module, const SourceFile& file);
/// For a statement that can be suspended: its cursor when it is being resumed, or else `fresh`.
Cursor resume_point(Activation& act, Cursor fresh = {});
/// Passes `flow` on, and keeps `cursor` if it is a suspension.
Flow suspend_at(Activation& act, Flow flow, Cursor cursor);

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

// sites.cpp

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

// expressions.cpp

Value evaluate(Activation& act, const Node& expression);
/// `bool(expression)` as a condition. If it is a comparison, `compared` receives its two sides.
Size test(Activation& act, const Node& expression, std::vector<Operand>* compared = nullptr);
/// Evaluates an expression as if it stood in `frame`.
Value evaluate_in(Interpreter& in, const Ref<Frame>& frame, const Node& expression);
/// A tuple display of `items`, which may be starred.
Value evaluate_tuple(Activation& act, std::span<const Node* const> items);
/// `collect`, with a failure placed at `node`.
Ref<List> collect_at(Activation& act, const Node& node, const Value& iterable);
Value read_attribute(Activation& act, const Node& attribute, const Value& object);
Ref<Function> make_function(Activation& act, const Code& code);

// variables.cpp

Value load_variable(Activation& act, const Node& variable);
/// The variable's own value, with no import read and no builtin tried; Unbound if it has none.
Value peek_variable(const Frame& frame, const Node& variable);
void store_variable(Activation& act, const Node& variable, Value value);
/// `statement` is what a failed store or unpacking is reported as.
void assign(Activation& act, const Node& target, const Operand& source, const Node& statement);
void execute_augmented(Activation& act, const Node& statement);
void execute_delete(Activation& act, const Node& target);
void store_global(Interpreter& in, Module& module, Name name, Value value);

// calls.cpp

Value evaluate_call(Activation& act, const Node& call);
Value call_function(Interpreter& in, Function& function, Arguments arguments);
/// Puts the arguments into `frame`. If they do not fit the signature, says why.
std::optional<std::string> bind_arguments(Frame& frame, const Function& function,
                                          Arguments& arguments);
/// Runs a function whose parameters are in `frame` already.
Value enter_function(Interpreter& in, const Ref<Frame>& frame,
                     std::unique_ptr<SizeNames> size_names = nullptr);

// generators.cpp

Value make_generator(const Ref<Frame>& frame);
/// Whether `value` is a generator that is, or may come to be, suspended in a `try` with handlers.
bool is_waiting_in_try(const Value& value);
/// Runs the generator of a list, set or dict comprehension to its end.
Ref<List> run_comprehension(Interpreter& in, Iterator& generator);
Flow execute_yield(Activation& act, const Node& statement);
Flow execute_yield_from(Activation& act, const Node& statement);

// patterns.cpp

Flow execute_match(Activation& act, const Node& statement);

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

// numbers.cpp

/// Empty unless both are Python numbers, known or not.
std::optional<Value> number_binary(Operator op, const Value& left, const Value& right);
std::optional<Value> number_unary(Operator op, const Value& operand);

// subscripts.cpp

/// An iterator over `get(0)` ... `get(length - 1)`.
Ref<Iterator> make_sequence(Size length, Value get);

// uncalled.cpp

void run_uncalled(Interpreter& in);

}  // namespace tsensor
