// The blocks that may catch an exception: `try` and `with`.
#include <algorithm>

#include "interpreter/launch/endings.hpp"
#include "interpreter/paths/control.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/python/object_model.hpp"
#include "interpreter/syntax/targets.hpp"
#include "interpreter/tensors/gradients.hpp"
#include "interpreter/tensors/tensors.hpp"
#include "interpreter/values/joiner.hpp"

namespace tsensor {

/// Runs a block whose exceptions may be caught, and keeps the states in which something undecided
/// in it may have raised.
class UncertainRaises {
 public:
  explicit UncertainRaises(Activation& act) : act_(act), in_(act.in) {}

  Flow run(const Node& block) {
    return execute_block(act_, block, [this](const Node& statement) {
      const std::int64_t uncertainties = in_.counts.uncertainties;
      World before(World::Use::Record);
      const Flow flow = execute(act_, statement);
      if (in_.counts.uncertainties != uncertainties && flow != Flow::Yield) add(&before, statement);
      return flow;
    });
  }

  bool has_any() const { return states_ != nullptr; }

  /// Adds the path on which one did, and which goes on with `caught`, to the one that has ended
  /// with `flow`.
  Flow add_path(Flow flow, const Node& block, Action<Flow> caught) {
    if (!states_) return flow;
    const Value result = act_.result;
    const Raised raised = in_.exceptions.raised;
    const bool is_fatal = flow == Flow::Raise && is_launched(in_) && !raised.is_conditional;
    const auto raises = [&] {
      states_->swap();
      states_.reset();
      if (is_too_costly()) forget_effects(block);
      return caught();
    };
    const auto passes = [&] {
      act_.result = result;
      in_.exceptions.raised = raised;
      return flow;
    };
    const Flow joined = branch(act_, Size::unknown_flag(), raises, passes, block.children[0]);
    // A handler that raises too does not save a launch.
    if (is_fatal && joined == Flow::Raise) in_.exceptions.raised.is_conditional = false;
    return joined;
  }

  /// Adds the current state. If `statement` raised somewhere on its way from the state `before` it,
  /// then that state too, and whatever it held in a variable that it binds more than once.
  void add(World* before = nullptr, const Node& statement = {}) {
    if (is_too_costly()) return;
    const std::int64_t start = in_.budget.meter.done;
    auto current = std::make_unique<World>(World::Use::RaisedPath);
    for (World* earlier : {before, states_.get()}) {
      if (earlier == nullptr) continue;
      charge_visits(in_, earlier->size());
      // The current path goes on as it is, so none of its objects is made to stand for another.
      Joiner joiner(UINT64_MAX);
      earlier->merge(joiner);
    }
    const std::vector<const Node*> bound = bound_variables(statement);
    for (const Node* variable : bound) {
      if (std::ranges::count(bound, variable->name, &Node::name) == 1) continue;
      const Scoped muted(in_.muted, in_.muted + 1);
      store_variable(act_, *variable,
                     join(Value::unknown(), peek_variable(*act_.frame, *variable)));
    }
    states_.reset();
    current->swap();
    states_ = std::move(current);
    work_ += in_.budget.meter.done - start;
  }

 private:
  /// Each state is joined with all before it, which a block of thousands of statements cannot
  /// afford.
  bool is_too_costly() const {
    constexpr std::int64_t kMostWork = 4'000'000;
    return work_ > kMostWork && !in_.is_dynamic();
  }

  void forget_effects(const Node& block) {
    skip_statement(in_, *act_.frame, block);
    for (const Node* variable : bound_variables(block))
      store_variable(act_, *variable, Value::unknown());
  }

  std::int64_t work_ = 0;
  Activation& act_;
  Interpreter& in_;
  std::unique_ptr<World> states_;
};

namespace {

constexpr std::size_t kFirstHandler = 3;

/// Keeps a Catcher on the stack for the length of a block.
class Catching {
 public:
  Catching(Interpreter& in, Catcher catcher) : in_(in) {
    catcher.uncertainties = in.counts.uncertainties;
    in.exceptions.catchers.push_back(std::move(catcher));
  }
  Catching(const Catching&) = delete;
  Catching& operator=(const Catching&) = delete;
  ~Catching() { in_.exceptions.catchers.pop_back(); }

 private:
  Interpreter& in_;
};

Truth catches(Interpreter& in, const Value& classes, const Ref<Class>& type) {
  if (!type) return Truth::Unknown;
  return is_subclass(in, type, classes);
}

Truth handles(Activation& act, const Node& handler, const Ref<Class>& type) {
  if (handler.children[0] == nullptr) return Truth::Yes;
  const Scoped muted(act.in.muted, act.in.muted + 1);
  const Scoped outer(act.in.exceptions.catchers, {});
  return catches(act.in, evaluate_in(act.in, act.frame, handler[0]), type);
}

bool awaits_interrupt(Activation& act, const Node& handler) {
  return handler.children[0] != nullptr &&
         evaluate_in(act.in, act.frame, handler[0])
             .identical(exception_class(act.in, "KeyboardInterrupt"));
}

Flow run_handler(Activation& act, const Node& handler, Raised raised) {
  Interpreter& in = act.in;
  if (handler.children[1] != nullptr) store_variable(act, handler[1], exception_of(in, raised));
  in.exceptions.handled.push_back(std::move(raised));
  // A generator cannot be suspended in here, so its yields count as uncertain.
  const Scoped open(act.open_branches, act.open_branches + (act.suspension != nullptr ? 1 : 0));
  const Flow flow = execute(act, handler[2]);
  in.exceptions.handled.pop_back();
  return flow;
}

Flow find_handler(Activation& act, std::span<const Node* const> handlers, const Raised& raised) {
  if (handlers.empty()) {
    act.in.exceptions.raised = raised;
    return Flow::Raise;
  }
  return branch(
      act, Value::boolean(handles(act, *handlers[0], raised.type)).size(),
      [&] { return run_handler(act, *handlers[0], raised); },
      [&] { return find_handler(act, handlers.subspan(1), raised); });
}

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

/// A `finally` block that leaves by itself drops the exception.
bool drops_exceptions(const Node* block) {
  return has_node(block, [](const Node& node) {
    return node.kind == NodeKind::Return || node.kind == NodeKind::Break ||
           node.kind == NodeKind::Continue;
  });
}

Flow run_finally(Activation& act, const Node& block, Flow flow) {
  Value result = std::move(act.result);
  Raised raised = std::exchange(act.in.exceptions.raised, {});
  const Scoped open(act.open_branches, act.open_branches + (act.suspension != nullptr ? 1 : 0));
  if (const Flow own = execute(act, block); own != Flow::Next) return own;
  act.result = std::move(result);
  act.in.exceptions.raised = std::move(raised);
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
  Raised raised = std::exchange(in.exceptions.raised, {});
  Size swallows = swallowed.is_bound() && catches(in, swallowed, raised.type) != Truth::No ? 1 : 0;
  if (exit.is_bound()) {
    const Value type = raised.type ? Value(raised.type) : Value::unknown();
    const Value exception = exception_of(in, raised);
    in.exceptions.handled.push_back(raised);
    const Flow exited = guarded(act, [&] {
      const Size answer = truthiness(in, call(in, exit, {type, exception, Value::unknown()}));
      if (swallowed.is_unknown() || (!swallowed.is_bound() && !exit.is_unknown()))
        swallows = answer;
      return Flow::Next;
    });
    in.exceptions.handled.pop_back();
    if (exited != Flow::Next) return exited;
  } else if (swallows.is(0)) {
    raised.is_conditional = raised.is_conditional || !raised.is_about_tensors;
  }
  if (decide(swallows) != Truth::No) return Flow::Next;
  in.exceptions.raised = std::move(raised);
  return Flow::Raise;
}

}  // namespace

void note_expected_failure(Interpreter& in) {
  for (const Activation* act = in.activation; act != nullptr; act = act->caller)
    if (!act->is_library) return void(in.coverage.expecting.insert(&act->frame->code));
}

Flow execute_try(Activation& act, const Node& statement) {
  Interpreter& in = act.in;
  const auto handlers = statement.children.subspan(kFirstHandler);
  Flow flow = Flow::Next;
  UncertainRaises uncertain(act);
  // Without handlers, a path that raised goes on after `finally` only if an outer block catches it.
  const bool keeps_raises =
      !handlers.empty() || std::ranges::any_of(in.exceptions.catchers, [](const Catcher& outer) {
        return outer.raises != nullptr;
      });
  const bool is_in_else = resume_point(act).position == 1;
  if (!is_in_else) {
    const Catching catching(in, {&act, &statement, {}, keeps_raises ? &uncertain : nullptr});
    flow = keeps_raises ? uncertain.run(statement[0]) : execute(act, statement[0]);
    if (flow == Flow::Yield) return suspend_at(act, flow, {0});
  }
  if (flow == Flow::Raise) {
    if (in.exceptions.raised.is_about_tensors && !act.is_library) note_expected_failure(in);
    flow = find_handler(act, handlers, std::exchange(in.exceptions.raised, {}));
  } else if (flow == Flow::Next && statement.children[1] != nullptr) {
    const auto guard = std::ssize(act.guards);
    const bool is_guarded = uncertain.has_any() && !act.is_model;
    if (is_guarded) act.guards.push_back({statement[0].children[0]});
    flow = execute(act, statement[1]);
    if (is_guarded) act.guards.erase(act.guards.begin() + guard);
    if (flow == Flow::Yield) return suspend_at(act, flow, {1});
  }
  // Nor is a launch saved by someone who stops it first.
  const bool is_doomed =
      flow == Flow::Raise && is_launched(in) && !handlers.empty() &&
      std::ranges::all_of(handlers, [&](const Node* each) { return awaits_interrupt(act, *each); });
  if (!is_doomed)
    flow = uncertain.add_path(flow, statement[0], [&] {
      if (handlers.empty()) return flow == Flow::Raise ? abandon_path(in) : Flow::Next;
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
  if (may_swallow && !act.is_library) note_expected_failure(in);
  UncertainRaises uncertain(act);
  Flow flow = Flow::Next;
  {
    const Catching catching(in, {&act, nullptr, swallowed, may_swallow ? &uncertain : nullptr});
    const UnknownManagerScope scope(in, manager);
    flow = may_swallow ? uncertain.run(statement[2]) : execute(act, statement[2]);
  }
  if (flow == Flow::Yield) return suspend_at(act, flow, {0, manager});
  flow = uncertain.add_path(flow, statement[2], [] { return Flow::Next; });
  return leave_with(act, manager, swallowed, flow);
}

bool is_caught(Interpreter& in, const Ref<Class>& type) {
  const std::vector<Catcher> catchers = in.exceptions.catchers;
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

void keep_for_handlers(Interpreter& in) {
  ++in.counts.paths_for_handlers;
  for (const Catcher& catcher : in.exceptions.catchers)
    if (catcher.raises != nullptr) catcher.raises->add();
}

}  // namespace tsensor
