// Raising exceptions.
#include <algorithm>

#include "interpreter/launch/endings.hpp"
#include "interpreter/modules/modules.hpp"
#include "interpreter/paths/assertions.hpp"
#include "interpreter/paths/control.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/builtins/builtin_types.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/python/object_model.hpp"
#include "interpreter/syntax/targets.hpp"
#include "interpreter/tensors/tensors.hpp"

namespace tsensor {
namespace {

std::string headline(const Class& type, const std::string& message) {
  return message.empty() ? std::string(type.name.text())
                         : fmt::format("{}: {}", type.name.text(), message);
}

Raised plain_exception(Interpreter& in, const Ref<Class>& type, const std::string& message) {
  Raised raised = unplaced_failure("uncaught-exception", headline(*type, message), type);
  raised.is_about_tensors = raised.failure->is_operation = false;
  if (const Place place = user_place(in); place.file != nullptr)
    locate(in, *raised.failure, *place.node);
  return raised;
}

/// A KeyError's argument, from the text that shows it.
Value missing_key(const std::string& text) {
  const bool is_plain_string = text.size() >= 2 && text.front() == '\'' && text.back() == '\'' &&
                               text.find('\\') == std::string::npos;
  return is_plain_string ? Value::string(text.substr(1, text.size() - 2)) : Value::unknown();
}

/// Whether a library's own `raise` of this class says that the arguments do not fit.
bool is_complaint(const Class& type) {
  return type.name != "AttributeError" && type.name != "StopIteration" && type.name != "KeyError" &&
         type.name != "NotImplementedError";
}

/// Whether `act` is a method of a layer, which refuses only what it cannot work with. One that the
/// checker has built may just lack what its users set on it.
bool is_layer_at_work(const Activation& act) {
  const Values& slots = act.frame->slots;
  const auto* self = !act.is_model && !slots.empty() ? slots[0].as<Instance>() : nullptr;
  return self != nullptr && is_layer(*self->type) && !act.in.guesses.is_on_built_layer;
}

/// What an installed package raises is its refusal of the user's call if it is about tensors.
/// Anything else may as well come of what is not modelled, and makes that call Unknown.
void hand_to_caller(Activation& act, std::string message) {
  Raised& raised = act.in.exceptions.raised;
  const Ref<Class> missing_package = exception_class(act.in, "ImportError");
  if (!raised.is_about_tensors || !is_complaint(*raised.type) ||
      raised.type->derives_from(*missing_package)) {
    raised.is_about_tensors = false;
    raised.is_model_fault = raised.left_a_library = true;
    return;
  }
  const Fault fault = act.guard_is_about_shapes ? Fault::SizeMismatch : Fault::InvalidArgument;
  raised.failure = unplaced_failure(code_of(fault), std::move(message), raised.type).failure;
  raised.failure->inside = {act.place()};
}

}  // namespace

bool tests_divisibility(const Node& condition) {
  return has_node(&condition, [](const Node& node) {
    return node.kind == NodeKind::Binary && node.op == Operator::Modulo &&
           node[0].kind != NodeKind::Text;
  });
}

const Value& exception_of(Interpreter& in, Raised& raised) {
  if (raised.exception.is_bound()) return raised.exception;
  if (!raised.type || !raised.failure) return raised.exception = Value::unknown();
  const Failure& failure = *raised.failure;
  std::string text = failure.is_operation && failure.place.file != nullptr
                         ? in.observer.exception_message(failure)
                         : failure.message;
  if (const std::string prefix = headline(*raised.type, " "); !failure.is_operation)
    text.erase(0, text.starts_with(prefix.substr(0, prefix.size() - 1)) ? prefix.size() - 1 : 0);
  const Ref<Instance> exception = make<Instance>(raised.type);
  const Value message =
      raised.type->name == "KeyError" ? missing_key(text) : Value::string(std::move(text));
  exception->set(TSENSOR_NAME("args"), Value::tuple({message}));
  if (raised.type->lookup(TSENSOR_NAME("message")) == nullptr)
    exception->set(TSENSOR_NAME("message"), message);
  return raised.exception = exception;
}

Flow take_raised(Activation& act, Raised raised) {
  constexpr std::int64_t kUnwinding = 64 * work::kVisit;
  work::count(kUnwinding);
  act.in.exceptions.raised = std::move(raised);
  return Flow::Raise;
}

Flow take_error(Activation& act, const PythonError& error) {
  Raised raised = plain_exception(act.in, exception_class(act.in, error.type), error.message);
  raised.is_model_fault = act.is_library;
  raised.left_a_library = act.is_library && !act.is_model;
  return take_raised(act, std::move(raised));
}

Flow give_up_path(Activation& act) {
  Interpreter& in = act.in;
  act.has_slipped = act.is_library;
  in.launch.may_have_ended = in.launch.may_have_ended || !act.is_library;
  if (!act.is_model)
    note_abandoned(in, "what follows was not checked, since too little is known here");
  mark_undecided(in);
  return abandon_path(in);
}

void note_unwinding(const Activation& act) {
  Place& from = act.in.exceptions.unwound_from;
  if (from.node->kind == NodeKind::Block && !act.is_library) from = act.place();
}

Flow abandon_path(Interpreter& in) {
  in.exceptions.raised = {.is_conditional = true, .left_a_library = in.activation->is_library};
  return Flow::Raise;
}

Flow raise_value(Activation& act, const Value& exception) {
  Interpreter& in = act.in;
  for (const Raised& earlier : in.exceptions.handled) {
    if (!earlier.exception.identical(exception) || !earlier.type) continue;
    in.exceptions.raised = earlier;
    return Flow::Raise;
  }
  const Value object = exception.as<Class>() != nullptr ? call(in, exception, Values()) : exception;
  const auto* instance = object.as<Instance>();
  if (instance == nullptr) return abandon_path(in);
  std::string message = builtins::to_str(in, object).text;
  if (act.frame->module->is_tensor_library && is_complaint(*instance->type)) {
    in.exceptions.raised = unplaced_failure("invalid-argument", std::move(message), instance->type);
    return Flow::Raise;
  }
  in.exceptions.raised = plain_exception(in, instance->type, message);
  in.exceptions.raised.exception = object;
  note_raise(in, in.exceptions.raised);
  in.exceptions.raised.is_about_tensors =
      !act.is_model && (act.guard_is_about_shapes || (act.open_ifs > 0 && is_layer_at_work(act)));
  if (act.is_library && !act.is_model) hand_to_caller(act, std::move(message));
  return Flow::Raise;
}

Flow execute_raise(Activation& act, const Node& statement) {
  Interpreter& in = act.in;
  if (statement.children[0] == nullptr) {
    if (in.exceptions.handled.empty()) return abandon_path(in);
    in.exceptions.raised = in.exceptions.handled.back();
    return Flow::Raise;
  }
  // On a path that is about to be dropped, the message is not worth making.
  const bool is_unseen =
      act.open_branches > 0 &&
      (in.exceptions.catchers.empty() || in.exceptions.catchers.back().activation != &act);
  const bool is_watched = (in.options.is_running || is_launched(in)) && !act.is_library;
  if (is_unseen && act.suspension == nullptr && !is_watched) return abandon_path(in);
  const Value exception = evaluate(act, statement[0]);
  act.node = &statement;
  return raise_value(act, exception);
}

Flow execute_assert(Activation& act, const Node& statement) {
  Interpreter& in = act.in;
  const std::int64_t shape_tests = in.counts.shape_tests;
  const std::int64_t failures = in.counts.failures;
  std::vector<Operand> operands;
  const Size condition = test(act, statement[0], &operands);
  const Truth holds = decide(condition);
  if (holds != Truth::No) {
    const bool is_moot = in.counts.failures != failures || in.muted > 0;
    if (!act.is_library && !is_moot)
      in.observer.on_assertion({act.frame->code.file, &statement}, holds == Truth::Yes);
    if (holds == Truth::Unknown) mark_undecided(in);
    assume(condition, true);
    return Flow::Next;
  }
  const bool is_about_shapes = in.counts.shape_tests != shape_tests ||
                               tests_divisibility(statement[0]) || is_layer_at_work(act);
  auto [message, clash] = describe_false_assertion(act, statement[0], operands);
  const Value reason = statement.children[1] != nullptr ? evaluate(act, statement[1]) : Value();
  if (reason.is_bound()) message += fmt::format(" ({})", builtins::to_str(in, reason).text);

  const Ref<Class> type = exception_class(in, "AssertionError");
  in.exceptions.raised =
      unplaced_failure(code_of(Fault::AssertionFailed), std::move(message), type);
  in.exceptions.raised.failure->clash = clash;
  if (act.frame->module->is_tensor_library) return Flow::Raise;
  Raised raised = std::exchange(in.exceptions.raised, {});
  raised.exception = call(in, type, reason.is_bound() ? Values{reason} : Values());
  raised.is_about_tensors = is_about_shapes;
  raised.failure->is_operation = false;
  if (!act.is_library) {
    locate(in, *raised.failure, statement[0]);
    raised.failure->operands = std::move(operands);
  }
  in.exceptions.raised = std::move(raised);
  if (act.is_library && !act.is_model) {
    const Scoped guard(act.guard_is_about_shapes, in.counts.shape_tests != shape_tests);
    act.node = &statement;
    hand_to_caller(act, in.exceptions.raised.failure->message);
    in.exceptions.raised.failure->clash = clash;
  }
  return Flow::Raise;
}

Ref<Class> exception_class(Interpreter& in, std::string_view name) {
  const std::size_t dot = name.rfind('.');
  const Name member(name.substr(dot + 1));
  Value type = dot == std::string_view::npos ? builtin_value(in, member)
                                             : model_member(in, name.substr(0, dot), member);
  for (const std::string_view module :
       {"tensorflow.errors", "numpy.linalg", "numpy.exceptions", "einops"})
    if (type.as<Class>() == nullptr) type = model_member(in, module, member);
  if (auto* found = type.as<Class>()) return found;
  return builtin_class(in, TSENSOR_NAME("Exception"));
}

}  // namespace tsensor
