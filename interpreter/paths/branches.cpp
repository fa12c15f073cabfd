#include <algorithm>

#include "interpreter/paths/control.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/values/joiner.hpp"
#include "interpreter/values/losses.hpp"

namespace tsensor {
namespace {

Exit& exit_for(Activation& act, Flow flow) {
  if (flow == Flow::Return) return act.returned;
  return flow == Flow::Break ? act.loop->broken : act.loop->continued;
}

Flow run_arm(Activation& act, Size condition, bool holds, Action<Flow> arm) {
  const Scoped open(act.open_branches, act.open_branches + 1);
  assume(condition, holds);
  return guarded(act, arm);
}

/// Keeps a guard on the path while its arms run, and after them if one has left early.
class Guarding {
 public:
  Guarding(Activation& act, Size condition, const Node* node)
      : act_(act), position_(act.guards.size()) {
    const bool is_on_values = condition.kind() == Size::Kind::Symbol &&
                              act.in.guesses.value_tests.contains(condition.payload());
    if (!act.is_library)
      act.guards.push_back(
          {node != nullptr ? node : act.node, !is_on_values, act.guard_is_about_shapes});
  }
  Guarding(const Guarding&) = delete;
  Guarding& operator=(const Guarding&) = delete;
  ~Guarding() {
    if (act_.is_library) return;
    const auto own = act_.guards.begin() + static_cast<std::ptrdiff_t>(position_);
    const bool is_repeat =
        std::ranges::find(act_.guards.begin(), own, own->node, &Guard::node) != own;
    own->is_open = false;
    // A guard that is left after this one has had an exit in this one's arm.
    if (is_repeat || (!has_exit && own + 1 == act_.guards.end())) act_.guards.erase(own);
  }

  bool has_exit = false;

 private:
  Activation& act_;
  std::size_t position_;
};

/// Runs both arms. If both go on, `*value` ends up as the join of what each left in it.
Flow fork(Activation& act, Size condition, Action<Flow> then, Action<Flow> otherwise, Value* value,
          const Node* guard) {
  Guarding guarding(act, condition, guard);
  auto other = std::make_unique<World>();
  const Flow first = run_arm(act, condition, true, then);
  charge_visits(act.in, other->size());
  if (first != Flow::Next) {
    guarding.has_exit = first != Flow::Raise;
    set_aside(act, first, std::move(other));
    assume(condition, false);
    const Flow second = guarded(act, otherwise);
    if (second == Flow::Raise) act.in.exceptions.raised.is_conditional = true;
    return second;
  }
  Value first_value = value != nullptr ? std::move(*value) : Value();
  other->swap();
  const Flow second = run_arm(act, condition, false, otherwise);
  if (second != Flow::Next) {
    guarding.has_exit = second != Flow::Raise;
    set_aside(act, second, std::move(other));
    if (value != nullptr) *value = std::move(first_value);
    return Flow::Next;
  }
  Joiner joiner(other->start());
  joiner.is_theirs = condition;
  other->merge(joiner);
  if (value != nullptr) *value = joiner.join(*value, first_value);
  return Flow::Next;
}

}  // namespace

Flow branch(Activation& act, Size condition, Action<Flow> then, Action<Flow> otherwise,
            const Node* guard) {
  const Truth truth = decide(condition);
  if (truth != Truth::Unknown) return truth == Truth::Yes ? then() : otherwise();
  return fork(act, condition, then, otherwise, nullptr, guard);
}

Value choose(Activation& act, Size condition, Action<Value> then, Action<Value> otherwise,
             const Node* guard) {
  const Truth truth = decide(condition);
  if (truth != Truth::Unknown) return truth == Truth::Yes ? then() : otherwise();
  Value value;
  const Flow flow = fork(
      act, condition, [&] { return value = then(), Flow::Next; },
      [&] { return value = otherwise(), Flow::Next; }, &value, guard);
  if (flow == Flow::Raise) throw std::exchange(act.in.exceptions.raised, {});
  return value;
}

void set_aside(Activation& act, Flow flow, std::unique_ptr<World> other) {
  Interpreter& in = act.in;
  if (flow == Flow::Raise) {
    const Raised raised = std::exchange(in.exceptions.raised, {});
    // A slip in a model says nothing of the library, so the other path is not the only outcome.
    if (raised.is_model_fault && act.is_library) act.has_slipped = true;
    if (!act.is_library && raised.type && !raised.is_about_tensors && !is_caught(in, raised.type))
      stop_if_undecided(in, "whether the program ends");
    if (!act.is_model) keep_for_handlers(in);
    other->swap();
    ++in.counts.dropped_paths;
    mark_undecided(in);
    return;
  }
  if (LossTrace* trace = LossTrace::current()) trace->note_parting();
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
