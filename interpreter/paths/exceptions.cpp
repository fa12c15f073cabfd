#include <algorithm>

#include "interpreter/modules/modules.hpp"
#include "interpreter/paths/control.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/builtins/builtin_types.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/python/object_model.hpp"
#include "interpreter/syntax/targets.hpp"
#include "interpreter/tensors/gradients.hpp"
#include "interpreter/tensors/tensors.hpp"
#include "interpreter/values/joiner.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kFirstHandler = 3;

/// Keeps a Catcher on the stack for the length of a block.
class Catching {
 public:
  Catching(Interpreter& in, Catcher catcher) : in_(in) {
    catcher.uncertainties = in.uncertainties;
    in.catchers.push_back(std::move(catcher));
  }
  Catching(const Catching&) = delete;
  Catching& operator=(const Catching&) = delete;
  ~Catching() { in_.catchers.pop_back(); }

 private:
  Interpreter& in_;
};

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

/// The object that a handler receives.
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

Truth catches(Interpreter& in, const Value& classes, const Ref<Class>& type) {
  if (!type) return Truth::Unknown;
  return is_subclass(in, type, classes);
}

Truth handles(Activation& act, const Node& handler, const Ref<Class>& type) {
  if (handler.children[0] == nullptr) return Truth::Yes;
  const Scoped muted(act.in.muted, act.in.muted + 1);
  const Scoped outer(act.in.catchers, {});
  return catches(act.in, evaluate_in(act.in, act.frame, handler[0]), type);
}

Flow run_handler(Activation& act, const Node& handler, Raised raised) {
  Interpreter& in = act.in;
  if (handler.children[1] != nullptr) store_variable(act, handler[1], exception_of(in, raised));
  in.handled.push_back(std::move(raised));
  // A generator cannot be suspended in here, so its yields count as uncertain.
  const Scoped open(act.open_branches, act.open_branches + (act.suspension != nullptr ? 1 : 0));
  const Flow flow = execute(act, handler[2]);
  in.handled.pop_back();
  return flow;
}

Flow find_handler(Activation& act, std::span<const Node* const> handlers, const Raised& raised) {
  if (handlers.empty()) {
    act.in.raised = raised;
    return Flow::Raise;
  }
  return branch(
      act, Value::boolean(handles(act, *handlers[0], raised.type)).size(),
      [&] { return run_handler(act, *handlers[0], raised); },
      [&] { return find_handler(act, handlers.subspan(1), raised); });
}

/// Runs a block whose exceptions may be caught, and keeps the states in which something undecided
/// in it may have raised.
class UncertainRaises {
 public:
  explicit UncertainRaises(Activation& act) : act_(act), in_(act.in) {}

  Flow run(const Node& block) {
    return execute_block(act_, block, [this](const Node& statement) {
      const std::int64_t uncertainties = in_.uncertainties;
      const std::int64_t dropped_paths = in_.dropped_paths;
      World before(World::Use::Record);
      const Flow flow = execute(act_, statement);
      if (in_.uncertainties != uncertainties && flow != Flow::Yield)
        add(before, statement, in_.dropped_paths != dropped_paths);
      return flow;
    });
  }

  /// Adds the path on which one did, and which goes on with `caught`, to the one that has ended
  /// with `flow`.
  Flow add_path(Flow flow, const Node& block, Action<Flow> caught) {
    if (!states_) return flow;
    const Value result = act_.result;
    const Raised raised = in_.raised;
    const auto raises = [&] {
      states_->swap();
      states_.reset();
      return caught();
    };
    const auto passes = [&] {
      act_.result = result;
      in_.raised = raised;
      return flow;
    };
    return branch(act_, Size::unknown_flag(), raises, passes, block.children[0]);
  }

 private:
  /// The statement raised in a state between the one before it and the current one.
  void add(World& before, const Node& statement, bool has_dropped_path) {
    auto current = std::make_unique<World>(World::Use::Record);
    for (World* earlier : {&before, states_.get()}) {
      if (earlier == nullptr) continue;
      // The current path goes on as it is, so none of its objects is made to stand for another.
      Joiner joiner(UINT64_MAX);
      earlier->merge(joiner);
    }
    const std::vector<const Node*> bound = bound_variables(statement);
    for (const Node* variable : bound) {
      if (!has_dropped_path && std::ranges::count(bound, variable->name, &Node::name) == 1)
        continue;
      const Scoped muted(in_.muted, in_.muted + 1);
      store_variable(act_, *variable,
                     join(Value::unknown(), peek_variable(*act_.frame, *variable)));
    }
    states_.reset();
    current->swap();
    states_ = std::move(current);
  }

  Activation& act_;
  Interpreter& in_;
  std::unique_ptr<World> states_;
};

/// Runs one of the handlers, for an exception of which nothing is known.
Flow run_some_handler(Activation& act, std::span<const Node* const> handlers) {
  const auto first = [&] {
    const Guessing guessing(act.in.guesses, {Guess::Kind::Handler, act.place()});
    return run_handler(act, *handlers[0], {.exception = Value::unknown()});
  };
  if (handlers.size() == 1) return first();
  return branch(act, Size::unknown_flag(), first,
                [&] { return run_some_handler(act, handlers.subspan(1)); });
}

bool has_node(const Node* node, const std::function<bool(const Node&)>& is_wanted) {
  return node != nullptr &&
         (is_wanted(*node) || std::ranges::any_of(node->children, [&](const Node* child) {
            return has_node(child, is_wanted);
          }));
}

/// A `finally` block that leaves by itself drops the exception.
bool drops_exceptions(const Node* block) {
  return has_node(block, [](const Node& node) {
    return node.kind == NodeKind::Return || node.kind == NodeKind::Break ||
           node.kind == NodeKind::Continue;
  });
}

Flow run_finally(Activation& act, const Node& block, Flow flow) {
  Value result = std::move(act.result);
  Raised raised = std::exchange(act.in.raised, {});
  const Scoped open(act.open_branches, act.open_branches + (act.suspension != nullptr ? 1 : 0));
  if (const Flow own = execute(act, block); own != Flow::Next) return own;
  act.result = std::move(result);
  act.in.raised = std::move(raised);
  return flow;
}

bool returns_a_value(const Node& node) {
  const Node* value = node.kind == NodeKind::Return ? node.children[0] : nullptr;
  return value != nullptr && value->kind != NodeKind::None &&
         !(value->kind == NodeKind::Bool && value->integer == 0);
}

/// The classes that a context manager may swallow: Unknown for any, Unbound for none.
Value swallowed_by(Interpreter& in, const Value& manager) {
  if (manager.is_unknown()) {
    const auto swallows = [&](const Alternative& each) {
      return each.value.is_unknown() ? in.unknowns.expected.contains(each.value.size().payload())
                                     : swallowed_by(in, each.value).is_bound();
    };
    // Which class a library raises is less certain than that it does.
    return std::ranges::any_of(alternatives_of(manager), swallows) ? Value::unknown() : Value();
  }
  const auto* instance = manager.as<Instance>();
  const Value* exit =
      instance != nullptr ? instance->type->lookup(TSENSOR_NAME("__exit__")) : nullptr;
  const auto* function = exit != nullptr ? exit->as<Function>() : nullptr;
  if (function == nullptr) return {};
  if (const Value* classes = instance->attributes.find(TSENSOR_NAME("__catches__")))
    return *classes;
  if (const Value* classes = instance->type->lookup(TSENSOR_NAME("__catches__"))) return *classes;
  if (!function->module().is_model)
    return has_node(function->code.body, returns_a_value) ? Value::unknown() : Value();
  for (const Namespace::Entry& entry : instance->attributes.entries())
    if (is_waiting_in_try(entry.value)) return Value::unknown();
  return {};
}

Flow leave_with(Activation& act, const Value& manager, const Value& swallowed, Flow flow) {
  Interpreter& in = act.in;
  const Value exit = for_each_alternative(in, manager, [&](const Value& each) {
    const Value method = special_method(in, each, TSENSOR_NAME("__exit__"));
    return method.is_bound() || !manager.has_alternatives() ? method : Value::unknown();
  });
  if (is_plain_unknown(manager) && !is_harmless(in, manager)) run_unknown_code(in, {});
  if (flow != Flow::Raise) {
    const Value result = act.result;
    if (exit.is_bound()) {
      // A manager that expects a failure complains when there is none, and we may have missed it.
      const Scoped muted(in.muted, in.muted + (swallowed.is_bound() ? 1 : 0));
      call(in, exit, Values(3, Value::none()));
    }
    act.result = result;
    return flow;
  }
  Raised raised = std::exchange(in.raised, {});
  Size swallows = swallowed.is_bound() && catches(in, swallowed, raised.type) != Truth::No ? 1 : 0;
  if (exit.is_bound()) {
    const Value type = raised.type ? Value(raised.type) : Value::unknown();
    const Value exception = exception_of(in, raised);
    in.handled.push_back(raised);
    const Flow exited = guarded(act, [&] {
      const Size answer = truthiness(in, call(in, exit, {type, exception, Value::unknown()}));
      if (swallowed.is_unknown() || (!swallowed.is_bound() && !exit.is_unknown()))
        swallows = answer;
      return Flow::Next;
    });
    in.handled.pop_back();
    if (exited != Flow::Next) return exited;
  } else if (swallows.is(0)) {
    raised.is_conditional = raised.is_conditional || !raised.is_about_tensors;
  }
  if (decide(swallows) != Truth::No) return Flow::Next;
  in.raised = std::move(raised);
  return Flow::Raise;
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

}  // namespace

bool tests_divisibility(const Node& condition) {
  return has_node(&condition, [](const Node& node) {
    return node.kind == NodeKind::Binary && node.op == Operator::Modulo &&
           node[0].kind != NodeKind::Text;
  });
}

void note_expected_failure(Interpreter& in) {
  for (const Activation* act = in.activation; act != nullptr; act = act->caller)
    if (!act->is_model) return void(in.coverage.expecting.insert(&act->frame->code));
}

Flow guarded(Activation& act, Action<Flow> action) {
  Interpreter& in = act.in;
  try {
    return action();
  } catch (Raised& raised) {
    in.raised = std::move(raised);
  } catch (const PythonError& error) {
    in.raised = plain_exception(in, exception_class(in, error.type), error.message);
    in.raised.is_model_fault = act.is_model;
  } catch (const CannotTell&) {
    act.has_slipped = act.is_model;
    if (!act.is_model)
      note_abandoned(in, "what follows was not checked, since too little is known here");
    mark_undecided(in);
    return abandon_path(in);
  } catch (...) {
    if (in.unwound_from.node->kind == NodeKind::Block && !act.is_model)
      in.unwound_from = act.place();
    throw;
  }
  return Flow::Raise;
}

Flow abandon_path(Interpreter& in) {
  in.raised = {.is_conditional = true, .left_a_library = in.activation->is_model};
  return Flow::Raise;
}

bool has_handlers(const Node& statement) { return statement.children.size() > kFirstHandler; }

Flow execute_try(Activation& act, const Node& statement) {
  Interpreter& in = act.in;
  const auto handlers = statement.children.subspan(kFirstHandler);
  Flow flow = Flow::Next;
  UncertainRaises uncertain(act);
  const bool is_in_else = resume_point(act).position == 1;
  if (!is_in_else) {
    const Catching catching(in, {&act, &statement});
    flow = handlers.empty() ? execute(act, statement[0]) : uncertain.run(statement[0]);
    if (flow == Flow::Yield) return suspend_at(act, flow, {0});
  }
  if (flow == Flow::Raise) {
    if (in.raised.is_about_tensors && !act.is_model) note_expected_failure(in);
    flow = find_handler(act, handlers, std::exchange(in.raised, {}));
  } else if (flow == Flow::Next && statement.children[1] != nullptr) {
    flow = execute(act, statement[1]);
    if (flow == Flow::Yield) return suspend_at(act, flow, {1});
  }
  flow = uncertain.add_path(flow, statement[0], [&] {
    act.node = statement[0].children[0];
    return run_some_handler(act, handlers);
  });
  return statement.children[2] != nullptr ? run_finally(act, statement[2], flow) : flow;
}

Flow execute_with(Activation& act, const Node& statement) {
  Interpreter& in = act.in;
  const bool is_resuming = act.is_resuming;
  const Value manager = is_resuming ? resume_point(act).held : evaluate(act, statement[0]);
  if (!is_resuming) {
    const Value entered = at_site(act, statement[0], {}, manager, [&] {
      return for_each_alternative(in, manager, [&](const Value& each) {
        auto own = call_special(in, each, TSENSOR_NAME("__enter__"));
        return own ? std::move(*own) : derived_unknown(in, each, "");
      });
    });
    if (statement.children[1] != nullptr)
      assign(act, statement[1], {&statement[0], entered}, statement[1]);
  }
  const Value swallowed = swallowed_by(in, manager);
  const auto* classes = swallowed.as<Tuple>();
  const bool may_swallow = swallowed.is_bound() && (classes == nullptr || !classes->items.empty());
  if (may_swallow && !act.is_model) note_expected_failure(in);
  UncertainRaises uncertain(act);
  Flow flow = Flow::Next;
  {
    const Catching catching(in, {&act, nullptr, swallowed});
    const UnknownManagerScope scope(in, manager);
    flow = may_swallow ? uncertain.run(statement[2]) : execute(act, statement[2]);
  }
  if (flow == Flow::Yield) return suspend_at(act, flow, {0, manager});
  flow = uncertain.add_path(flow, statement[2], [] { return Flow::Next; });
  return leave_with(act, manager, swallowed, flow);
}

Flow raise_value(Activation& act, const Value& exception) {
  Interpreter& in = act.in;
  for (const Raised& earlier : in.handled) {
    if (!earlier.exception.identical(exception) || !earlier.type) continue;
    in.raised = earlier;
    return Flow::Raise;
  }
  const Value object = exception.as<Class>() != nullptr ? call(in, exception, Values()) : exception;
  const auto* instance = object.as<Instance>();
  if (instance == nullptr) return abandon_path(in);
  std::string message = builtins::to_str(in, object).text;
  if (act.frame->module->is_tensor_library && is_complaint(*instance->type)) {
    in.raised = unplaced_failure("invalid-argument", std::move(message), instance->type);
    return Flow::Raise;
  }
  in.raised = plain_exception(in, instance->type, message);
  in.raised.exception = object;
  in.raised.is_about_tensors =
      !act.is_model && (act.guard_is_about_shapes || (act.open_ifs > 0 && is_layer_at_work(act)));
  return Flow::Raise;
}

Flow execute_raise(Activation& act, const Node& statement) {
  Interpreter& in = act.in;
  if (statement.children[0] == nullptr) {
    if (in.handled.empty()) return abandon_path(in);
    in.raised = in.handled.back();
    return Flow::Raise;
  }
  // On a path that is about to be dropped, the message is not worth making.
  const bool is_unseen =
      act.open_branches > 0 && (in.catchers.empty() || in.catchers.back().activation != &act);
  const bool is_watched = in.options.is_running && !act.is_model;
  if (is_unseen && act.suspension == nullptr && !is_watched) return abandon_path(in);
  const Value exception = evaluate(act, statement[0]);
  act.node = &statement;
  return raise_value(act, exception);
}

Flow execute_assert(Activation& act, const Node& statement) {
  Interpreter& in = act.in;
  const std::int64_t shape_tests = in.shape_tests;
  const std::int64_t failures = in.failures;
  std::vector<Operand> operands;
  const Size condition = test(act, statement[0], &operands);
  const Truth holds = decide(condition);
  if (holds != Truth::No) {
    const bool is_moot = in.failures != failures || in.muted > 0;
    if (!act.is_model && !is_moot)
      in.observer.on_assertion({act.frame->code.file, &statement}, holds == Truth::Yes);
    if (holds == Truth::Unknown) mark_undecided(in);
    assume(condition, true);
    return Flow::Next;
  }
  const bool is_about_shapes =
      in.shape_tests != shape_tests || tests_divisibility(statement[0]) || is_layer_at_work(act);
  std::string message = "the assertion fails";
  if (operands.size() == 2)
    message +=
        fmt::format(": {} {} {} is false", builtins::to_repr(in, operands[0].value).text,
                    spelling_of(statement[0].op), builtins::to_repr(in, operands[1].value).text);
  const Value reason = statement.children[1] != nullptr ? evaluate(act, statement[1]) : Value();
  if (reason.is_bound()) message += fmt::format(" ({})", builtins::to_str(in, reason).text);

  const Ref<Class> type = exception_class(in, "AssertionError");
  in.raised = unplaced_failure(code_of(Fault::AssertionFailed), std::move(message), type);
  if (act.frame->module->is_tensor_library) return Flow::Raise;
  Raised raised = std::exchange(in.raised, {});
  raised.exception = call(in, type, reason.is_bound() ? Values{reason} : Values());
  raised.is_about_tensors = is_about_shapes;
  raised.failure->is_operation = false;
  if (!act.is_model) {
    locate(in, *raised.failure, statement[0]);
    raised.failure->operands = std::move(operands);
  }
  in.raised = std::move(raised);
  return Flow::Raise;
}

bool is_caught(Interpreter& in, const Ref<Class>& type) {
  const std::vector<Catcher> catchers = in.catchers;
  return std::any_of(catchers.begin(), catchers.end(), [&](const Catcher& catcher) {
    if (catcher.statement == nullptr)
      return catcher.classes.is_bound() && catches(in, catcher.classes, type) != Truth::No;
    if (drops_exceptions(catcher.statement->children[2])) return true;
    const auto handlers = catcher.statement->children.subspan(kFirstHandler);
    return std::any_of(handlers.begin(), handlers.end(), [&](const Node* handler) {
      return handles(*catcher.activation, *handler, type) != Truth::No;
    });
  });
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
