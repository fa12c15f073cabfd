#include <algorithm>

#include "interpreter/paths/alike_items.hpp"
#include "interpreter/paths/control.hpp"
#include "interpreter/paths/limits.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/paths/totals.hpp"
#include "interpreter/paths/turn_variables.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/syntax/targets.hpp"
#include "interpreter/values/joiner.hpp"

namespace tsensor {
namespace {

/// The cursor position of a loop that is suspended in its `else` block.
constexpr std::int64_t kInElse = -1;
/// The most turns over layers that run in full. A large model has a few thousand modules.
constexpr std::int64_t kLayerTurns = 16 * budget::kFullLoopTurns;

class Loop {
 public:
  /// `head` is the condition or the iterable.
  Loop(Activation& act, const Node& statement, const Node& head)
      : act_(act),
        head_(head),
        in_(act.in),
        exits_{&statement},
        outer_(std::exchange(act.loop, &exits_)),
        first_step_(in_.budget.steps),
        first_limit_(in_.budget.step_limit),
        first_failures_(in_.counts.failures),
        outer_exits_(act.parked_exits) {}
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  ~Loop() {
    act_.loop = outer_;
    act_.parked_exits -= (exits_.broken.world ? 1 : 0) + (exits_.continued.world ? 1 : 0);
  }

  /// Flow::Next if the loop goes on.
  Flow turn(Action<Flow> body) {
    const std::uint64_t digest_before = in_.budget.shape_digest;
    std::uint64_t& oldest = in_.heap.oldest_filled;
    const std::uint64_t outer_oldest = std::exchange(oldest, UINT64_MAX);
    const std::uint64_t start = in_.heap.tick();
    const Flow flow = guarded(act_, body);
    fills_containers_ = fills_containers_ || oldest < start || flow == Flow::Yield;
    oldest = std::min(oldest, outer_oldest);
    const std::uint64_t digest = in_.budget.shape_digest - digest_before;
    repeats_shapes_ = std::exchange(last_digest_, digest) == digest;
    if (flow == Flow::Yield) return flow;
    const bool arrives = flow == Flow::Next || flow == Flow::Continue;
    return rejoin(act_, exits_.continued, arrives, flow) ? Flow::Next : flow;
  }

  /// Whether some turn so far may have been the last.
  bool may_have_left() const { return act_.parked_exits > outer_exits_; }

  std::int64_t steps_taken() const { return in_.budget.steps - first_step_; }

  /// `ahead` is how many turns are left, if that is known.
  bool is_over_budget(std::int64_t turns, std::int64_t ahead) const {
    if (in_.is_dynamic()) return false;
    // Most of a small budget is kept for what follows the loop.
    const std::int64_t left =
        std::max(in_.budget.step_limit - first_step_, act_.is_model ? budget::kUncalledSteps : 0);
    const std::int64_t for_turns = std::clamp((budget::kRepeatingSteps - first_step_) / 6,
                                              budget::kLeastLoop, budget::kLoopSteps);
    const std::int64_t allowance =
        std::min(for_turns, left / 8) / (in_.budget.settling_loops > 0 ? 20 : 1);
    // Work on layers and known shapes raises the limit by what it takes, and is not charged.
    const std::int64_t spent =
        in_.budget.steps - first_step_ - (in_.budget.step_limit - first_limit_);
    // A loop that cannot finish within its allowance, or has failed, need not use that up first.
    // While its shapes change, the next turn may be the one that outgrows a table.
    // Turns that repeat their shapes and fill no list have little to add to a fixed point.
    // The first turns may cost more than the rest.
    const std::int64_t affordable = turns < budget::kFirstTurns ? 2 * allowance : allowance - spent;
    const bool adds_little = !fills_containers_ && last_digest_ != 0;
    const std::int64_t worth = adds_little ? std::min(affordable, 2 * spent) : affordable;
    const bool is_hopeless = turns >= 2 && spent > budget::kLoopSteps / budget::kFirstTurns &&
                             ((repeats_shapes_ && ahead > worth / (spent / turns)) ||
                              in_.counts.failures > first_failures_);
    return turns >= budget::kFullLoopTurns || is_spent() || (turns >= 2 && spent > allowance) ||
           is_hopeless || (turns >= budget::kFirstTurns && may_have_left());
  }

  /// Widens the state until it covers any number of further turns, none included.
  void settle(Action<Flow> body) {
    const Scoped settling(in_.budget.settling_loops, in_.budget.settling_loops + 1);
    const Joiner::Widening since{in_.symbols.serial(), in_.heap.tick()};
    std::size_t held = 0;
    bool widened = true;
    for (int round = 0; widened; ++round) {
      if (round > 2 * budget::kFixedPointRounds || (round > 0 && is_overdrawn(in_)))
        return give_up();
      const Scoped unsettled(in_.guesses.unsettled, unsettled_from(in_.guesses.unsettled.paths));
      held = in_.guesses.held.size();
      // Otherwise forgetting what one turn has dropped would pass for a change in the next.
      escape_lost(in_, since.time);
      widened = widen(body, since, round >= budget::kFixedPointRounds || (round > 0 && is_spent()));
    }
    if (in_.guesses.unsettled.paths == SIZE_MAX &&
        !in_.guesses.held_since(held, Guess::Kind::UnsettledLoop).empty())
      widen(body, since, false);
  }

  /// As `settle`, for a loop that has not run yet. Its second turn sees what the first one left,
  /// which is where a state that does not fit the step shows.
  void run_unknown_turns(Action<Flow> body) {
    if (in_.budget.settling_loops > 0 || in_.muted > 0 || act_.is_library) return settle(body);
    int turns = 0;
    settle([&] {
      if (turns++ > 0) return body();
      const Flow flow = turn(body);
      if (flow != Flow::Next) return flow;
      const Scoped unsettled(in_.guesses.unsettled, unsettled_from(SIZE_MAX));
      widen(body, {in_.symbols.serial(), in_.heap.tick()}, false);
      return flow;
    });
  }

  /// Ends the loop, whose last path ended with `flow`: runs `else`, and joins the breaks.
  Flow finish(Flow flow, const Node* otherwise) {
    act_.loop = outer_;
    if (flow == Flow::Break) {
      flow = Flow::Next;
    } else if (flow == Flow::Next && otherwise != nullptr) {
      flow = suspend_at(act_, execute(act_, *otherwise), {kInElse});
    }
    return rejoin(act_, exits_.broken, flow == Flow::Next, flow) ? Flow::Next : flow;
  }

 private:
  /// A library's own loops are short, and part of the one call that the user made.
  bool is_spent() const { return act_.is_model ? is_overdrawn(in_) : in_.budget.is_spent(); }

  Guesses::UnsettledLoop unsettled_from(std::size_t paths) const {
    return {user_place(in_), std::min(paths, in_.heap.other_paths() + 1)};
  }

  /// For a loop whose state does not settle.
  void give_up() {
    act_.node = &head_;
    note_abandoned(
        in_, fmt::format("the loop was not followed to its end: {}",
                         in_.budget.is_spent() ? spent_budget(in_) : "its state did not settle"));
    mark_undecided(in_);
    skip_statement(in_, *act_.frame, *exits_.statement);
    for (const Node* variable : bound_variables(*exits_.statement))
      store_variable(act_, *variable, Value::unknown());
  }

  /// Joins the state after one more turn with the state before it. True if that lost anything.
  bool widen(Action<Flow> body, Joiner::Widening since, bool gives_up) {
    auto before = std::make_unique<World>();
    TurnValues own(act_, *exits_.statement);
    const Scoped open(act_.open_branches, act_.open_branches + 1);
    const auto guard = static_cast<std::ptrdiff_t>(act_.guards.size());
    if (!act_.is_model) act_.guards.push_back({&head_});
    const Flow flow = turn(body);
    if (!act_.is_model) act_.guards.erase(act_.guards.begin() + guard);
    if (flow != Flow::Next) {
      set_aside(act_, flow, std::move(before));
      return false;
    }
    Joiner joiner(before->start());
    joiner.since = since;
    joiner.gives_up = gives_up;
    own.take_out();
    before->merge(joiner);
    const bool is_same_start = !joiner.widened && !joiner.has_replaced_unknown;
    own.put_back(joiner);
    return joiner.widened && !is_same_start;
  }

  Activation& act_;
  const Node& head_;
  Interpreter& in_;
  LoopExits exits_;
  LoopExits* outer_;
  std::int64_t first_step_;
  std::int64_t first_limit_;
  std::int64_t first_failures_;
  int outer_exits_;
  std::uint64_t last_digest_ = 0;
  bool repeats_shapes_ = false;
  bool fills_containers_ = false;
};

/// Layers, parameters and functions have little in common, so a loop over them is worth running in
/// full.
bool is_part_of_model(const Value& item) {
  if (const auto* tuple = item.as<Tuple>())
    return std::any_of(tuple->items.begin(), tuple->items.end(), is_part_of_model);
  if (const auto* tensor = item.as<TensorObject>()) return static_cast<bool>(tensor->type);
  const auto* instance = item.as<Instance>();
  return item.as<Function>() != nullptr ||
         (instance != nullptr && instance->type->lookup(TSENSOR_NAME("__call__")) != nullptr);
}

/// Tells when the turns that are left would only repeat those so far: a loop over a dataset's
/// batches, or one that counts epochs of them.
class Repetition {
 public:
  /// Call before each step of the iterator.
  void start_turn() { given_ = alike_items_given(); }
  void note_item(const Value& item) {
    is_alike_ = alike_items_given() != given_;
    const std::optional<std::int64_t> number = item.known_integer();
    counts_ = number && number_ && *number > *number_ && *number - 1 == *number_;
    number_ = number;
  }
  bool is_dull(std::int64_t turns, const Iterator& items) const {
    // Fewer would cost as much to skip.
    constexpr std::int64_t kLeastSkipped = 4;
    const bool is_epoch = counts_ && alike_items_given() != given_;
    return turns >= 2 && (is_alike_ || is_epoch) &&
           items.remaining().value_or(kLeastSkipped) >= kLeastSkipped;
  }

 private:
  std::int64_t given_ = 0;
  std::optional<std::int64_t> number_;
  bool is_alike_ = false;
  bool counts_ = false;
};

/// Stands in for the turns that a loop has left, and then runs its last one if that is known.
Flow skip_ahead(Loop& loop, Interpreter& in, Iterator& items,
                const std::function<Flow(Value)>& turn) {
  const std::optional<std::int64_t> left = items.is_lost() ? std::nullopt : items.remaining();
  loop.settle([&] { return turn(items.any_item(in)); });
  if (!left) {
    items.lose();
    return Flow::Next;
  }
  items.skip(*left - 1);
  Value last;
  if (items.next(in, last) != Step::Item) return Flow::Next;
  return loop.turn([&] { return turn(last); });
}

}  // namespace

Flow for_each(Activation& act, Action<Value> iterable, const std::function<Flow(Value)>& turn,
              const Node* otherwise) {
  Interpreter& in = act.in;
  const Node& statement = *act.node;
  const Node& head = statement.kind == NodeKind::For ? statement[1] : statement;
  Cursor cursor = act.is_resuming ? resume_point(act) : Cursor{0, iterable()};
  if (cursor.position == kInElse) return suspend_at(act, execute(act, *otherwise), cursor);
  Iterator& items = *cursor.held.as<Iterator>();
  const bool is_held_elsewhere = items.is_shared();
  const bool is_long = !in.is_dynamic() && items.remaining().value_or(0) > budget::kFullLoopTurns;
  const std::int64_t turns_if_unknown = items.is_endless() ? budget::kFullLoopTurns : 0;

  Loop loop(act, statement, head);
  Flow flow = act.is_resuming ? loop.turn([&] { return turn(Value()); }) : Flow::Next;
  bool runs_in_full = false;
  Repetition repetition;
  while (flow == Flow::Next) {
    if (is_held_elsewhere) items.lose_if_branched();
    const std::int64_t turns = runs_in_full ? 0 : cursor.position;
    const bool is_tired =
        (is_long && turns >= budget::kFirstTurns) ||
        loop.is_over_budget(turns, items.remaining().value_or(turns_if_unknown)) ||
        repetition.is_dull(turns, items);
    if (is_tired && items.remaining().value_or(2) > 1) {
      const Scoped open(act.open_branches, act.open_branches + 1);
      flow = guarded(act, [&] { return skip_ahead(loop, in, items, turn); });
      break;
    }
    Value item;
    Step step = Step::Done;
    repetition.start_turn();
    flow = guarded(act, [&] {
      count_step(in);
      const Value outcome = at_site(act, head, {}, Value(), [&] {
        step = items.next(in, item);
        return Value::none();
      });
      if (!outcome.is_none()) step = Step::Unknown, item = outcome;
      return Flow::Next;
    });
    if (flow != Flow::Next || step == Step::Done) break;
    if (step == Step::Unknown) {
      loop.run_unknown_turns([&] { return turn(one_of(item)); });
      break;
    }
    repetition.note_item(item);
    runs_in_full = cursor.position < budget::kFullLoopTurns && is_part_of_model(item);
    // Such turns are left out of the count, which is all that a suspended loop remembers.
    if (!runs_in_full || items.remaining().value_or(kLayerTurns) >= kLayerTurns) ++cursor.position;
    flow = loop.turn([&] { return turn(std::move(item)); });
  }
  if (flow == Flow::Yield) return suspend_at(act, flow, std::move(cursor));
  return loop.finish(flow, otherwise);
}

Flow execute_for(Activation& act, const Node& statement) {
  const auto iterable = [&] {
    const Operand source{&statement[1], evaluate(act, statement[1])};
    const Value items = at_site(act, statement[1], {&source, 1}, Value(),
                                [&] { return Value(iterate(act.in, source.value)); });
    act.node = &statement[1];
    return items.is_unknown() ? Value(iterate(act.in, items)) : items;
  };
  const auto turn = [&](Value item) {
    if (!act.is_resuming) assign(act, statement[0], {nullptr, std::move(item)}, statement[0]);
    return execute(act, statement[2]);
  };
  return for_each(act, iterable, turn, statement.children[3]);
}

Flow execute_while(Activation& act, const Node& statement) {
  Cursor cursor = resume_point(act);
  if (cursor.position == kInElse) return suspend_at(act, execute(act, statement[2]), cursor);
  const auto body = [&] { return execute(act, statement[1]); };
  Truth goes_on = Truth::Yes;
  const auto ask = [&] {
    count_step(act.in);
    const Size condition = test(act, statement[0]);
    goes_on = decide(condition);
    return condition;
  };

  const bool is_endless = never_ends(statement);
  Loop loop(act, statement, statement[0]);
  Flow flow = act.is_resuming ? loop.turn(body) : Flow::Next;
  while (flow == Flow::Next) {
    flow = guarded(act, [&] {
      act.node = &statement[0];
      if (act.in.is_dynamic()) check_endless_loop(act.in, statement, loop.steps_taken());
      ask();
      return Flow::Next;
    });
    if (flow != Flow::Next || goes_on == Truth::No) break;
    if (goes_on == Truth::Unknown ||
        loop.is_over_budget(cursor.position, is_endless ? budget::kFullLoopTurns : 0) ||
        (cursor.position >= 2 && loop.may_have_left())) {
      loop.settle([&] {
        const Size condition = ask();
        if (goes_on == Truth::No) return Flow::Next;
        assume(condition, true);
        return body();
      });
      if (is_endless) flow = abandon_path(act.in);
      break;
    }
    ++cursor.position;
    flow = loop.turn(body);
  }
  if (flow == Flow::Yield) return suspend_at(act, flow, std::move(cursor));
  return loop.finish(flow, statement.children[2]);
}

}  // namespace tsensor
