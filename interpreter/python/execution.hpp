#pragma once

#include "interpreter/interpreter.hpp"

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
/// Runs a block, each of whose statements is handed to `execute_one`.
Flow execute_block(Activation& act, const Node& block,
                   const std::function<Flow(const Node&)>& execute_one);
/// Runs a whole Code, joins its returns, and throws what it raises.
Value run_body(Activation& act);
/// Runs a module's statements. In static mode one that raises is skipped.
Value run_module(Interpreter& in, Module& module, const SourceFile& file);
/// For a statement that can be suspended: its cursor when it is being resumed, or else `fresh`.
Cursor resume_point(Activation& act, Cursor fresh = {});
/// Passes `flow` on, and keeps `cursor` if it is a suspension.
Flow suspend_at(Activation& act, Flow flow, Cursor cursor);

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
Value call_function(Interpreter& in, Function& function, Arguments&& arguments);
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

}  // namespace tsensor
