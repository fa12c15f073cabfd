#include <algorithm>

#include "interpreter/paths/control.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/values/joiner.hpp"

namespace tsensor {
namespace {

Exit& exit_for(Activation& act, Flow flow) {
  if (flow == Flow::Return) return act.returned;
  return flow == Flow::Break ? act.loop->broken : act.loop->continued;
}

Flow run_arm(Activation& act, Size condition, bool holds, Action<Flow> arm) {
  const Scoped open(act.open_branches, act.open_branches + 1);
  const Scoped conditions(act.open_conditions, act.open_conditions + 1);
  assume(condition, holds);
  return guarded(act, arm);
}

/// Runs both arms. If both go on, `*value` ends up as the join of what each left in it.
Flow fork(Activation& act, Size condition, Action<Flow> then, Action<Flow> otherwise,
          Value* value) {
  auto other = std::make_unique<World>();
  const Flow first = run_arm(act, condition, true, then);
  if (first != Flow::Next) {
    set_aside(act, first, std::move(other));
    const Scoped conditions(act.open_conditions, act.open_conditions + 1);
    assume(condition, false);
    const Flow second = guarded(act, otherwise);
    if (second == Flow::Raise) act.in.raised.is_conditional = true;
    return second;
  }
  Value first_value = value != nullptr ? std::move(*value) : Value();
  other->swap();
  const Flow second = run_arm(act, condition, false, otherwise);
  if (second != Flow::Next) {
    set_aside(act, second, std::move(other));
    if (value != nullptr) *value = std::move(first_value);
    return Flow::Next;
  }
  Joiner joiner(other->start());
  other->merge(joiner);
  if (value != nullptr) *value = joiner.join(*value, first_value);
  return Flow::Next;
}

}  // namespace

Flow branch(Activation& act, Size condition, Action<Flow> then, Action<Flow> otherwise) {
  const Truth truth = decide(condition);
  if (truth != Truth::Unknown) return truth == Truth::Yes ? then() : otherwise();
  return fork(act, condition, then, otherwise, nullptr);
}

Value choose(Activation& act, Size condition, Action<Value> then, Action<Value> otherwise) {
  const Truth truth = decide(condition);
  if (truth != Truth::Unknown) return truth == Truth::Yes ? then() : otherwise();
  Value value;
  const Flow flow = fork(
      act, condition, [&] { return value = then(), Flow::Next; },
      [&] { return value = otherwise(), Flow::Next; }, &value);
  if (flow == Flow::Raise) throw std::exchange(act.in.raised, {});
  return value;
}

void set_aside(Activation& act, Flow flow, std::unique_ptr<World> other) {
  Interpreter& in = act.in;
  if (flow == Flow::Raise) {
    const Raised raised = std::exchange(in.raised, {});
    // A slip in a model says nothing of the library, so the other path is not the only outcome.
    if (raised.is_model_fault && act.is_model) act.has_slipped = true;
    other->swap();
    ++in.dropped_paths;
    mark_undecided(in);
    return;
  }
  Exit& exit = exit_for(act, flow);
  Value value = flow == Flow::Return ? std::move(act.result) : Value();
  if (exit.world) {
    Joiner joiner(exit.world->start());
    exit.world->merge(joiner);
    value = joiner.join(value, exit.value);
  } else {
    ++act.parked_exits;
  }
  exit.world.reset();
  other->swap();
  exit = {std::move(other), std::move(value)};
}

bool rejoin(Activation& act, Exit& exit, bool arrives, Flow flow) {
  if (!exit.world) return arrives;
  Exit parked = std::exchange(exit, {});
  --act.parked_exits;
  if (arrives) {
    Joiner joiner(parked.world->start());
    parked.world->merge(joiner);
    if (parked.value.is_bound()) act.result = joiner.join(act.result, parked.value);
  } else {
    set_aside(act, flow, std::move(parked.world));
    if (parked.value.is_bound()) act.result = std::move(parked.value);
  }
  return true;
}

}  // namespace tsensor
