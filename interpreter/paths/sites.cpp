#include "interpreter/paths/sites.hpp"

#include <algorithm>

#include "interpreter/paths/control.hpp"
#include "interpreter/paths/observation.hpp"
#include "interpreter/python/unknowns.hpp"
#include "interpreter/tensors/tensors.hpp"
#include "interpreter/values/losses.hpp"

namespace tsensor {
namespace {

bool holds_failed(const Value& value) {
  const auto* tuple = value.as<Tuple>();
  const auto* list = value.as<List>();
  if (tuple == nullptr && list == nullptr) return value.is_failed();
  const Values& items = tuple != nullptr ? tuple->items : list->items;
  constexpr std::size_t kItemsLookedAt = 64;
  return std::any_of(items.begin(), items.begin() + std::min(items.size(), kItemsLookedAt),
                     [](const Value& item) { return item.is_failed(); });
}

bool follows_a_failure(const Interpreter& in, std::span<const Operand> operands) {
  return in.counts.failures > 0 &&
         std::any_of(operands.begin(), operands.end(),
                     [](const Operand& each) { return holds_failed(each.value); });
}

/// Nearly anything may raise for some value, as `int(text)` and `table[key]` do.
bool may_have_raised(std::span<const Operand> operands, const Value& callee, const Value& result) {
  const auto is_partly_known = [](const Operand& operand) {
    const Value& value = unwrapped(operand.value);
    return value.is_unknown() || (value.as<List>() != nullptr && value.as<List>()->is_open()) ||
           (value.as<Dict>() != nullptr && value.as<Dict>()->is_open()) ||
           (value.is(Value::Tag::Int) && !value.known_integer());
  };
  const auto* native = callee.as<Native>();
  if (native != nullptr && native->function != nullptr && native->function->name == "print")
    return false;
  return result.is_unknown() || std::ranges::any_of(operands, is_partly_known);
}

/// Places an op's failure at `site`, and gives the value that evaluation goes on with.
Value settle_failure(Interpreter& in, Site& site, Raised& raised) {
  site.is_operation = site.is_undecided = true;
  if (follows_a_failure(in, site.operands)) return Value::failed();
  in.note_uncertainty();
  if (raised.is_conditional || !raised.failure) return Value::unknown();
  locate(in, *raised.failure, *site.place.node);
  raised.failure->operands.assign(site.operands.begin(), site.operands.end());
  // A library's assertion ends the path, as the user's own does.
  if (raised.failure->code == code_of(Fault::AssertionFailed) || is_caught(in, raised.type)) {
    --in.counts.uncertainties;
    throw std::move(raised);
  }
  const std::optional<Guess> guess = report(in, *raised.failure);
  if (!guess || guess->kind == Guess::Kind::Defaults || guess->kind == Guess::Kind::Unexpected)
    return Value::failed();
  if (guess->kind == Guess::Kind::IsTensor) return Value::unknown();
  // If the guess is right the program ends here, so only the other paths go on.
  throw Raised{.is_conditional = true,
               .failed_as_alternative = guess->kind == Guess::Kind::Alternative};
}

/// Values are for a program's tests to check. `torch._assert` is how models assert their sizes.
bool is_assertion_of_shapes(const Interpreter& in, Library library) {
  if (in.is_dynamic() || in.activation->guard_is_about_shapes) return true;
  return library == Library::Torch && in.site != nullptr &&
         std::ranges::none_of(in.site->operands, [](const Operand& operand) {
           return tensor_of(operand.value) != nullptr;
         });
}

/// The running functions then still get a run of their own.
void note_unfinished(Interpreter& in) {
  for (const Activation* act = in.activation; act != nullptr; act = act->caller)
    if (!act->is_library && !in.coverage.unfinished.insert(&act->frame->code).second) return;
}

bool is_comprehension(const Activation& act) {
  return act.frame->code.kind == Code::Kind::Comprehension ||
         act.frame->code.kind == Code::Kind::Class;
}

Value absorb_slip(Interpreter& in, const Site& site, const Raised& raised) {
  note_abandoned(in,
                 "the installed package was not followed to the end: " + raised.failure->message);
  Values given;
  for (const Operand& operand : site.operands) given.push_back(operand.value);
  run_unknown_code(in, given);
  in.note_uncertainty();
  return Value::unknown();
}

/// An installed package's expression is a step of the user's, which takes its outcome.
Value at_installed_site(Activation& act, Site& site, const Value& callee, Action<Value> action) {
  Interpreter& in = act.in;
  const auto pass_on = [&] {
    if (act.outer_site != nullptr) act.outer_site->take_outcome(site);
  };
  try {
    Value result = action();
    site.is_undecided |= site.is_operation && result.is_unknown(Value::Sort::Any);
    pass_on();
    if (!in.exceptions.catchers.empty() && may_have_raised(site.operands, callee, result))
      in.note_uncertainty();
    if (site.is_operation && !site.is_undecided) note_proved(in, result);
    return result;
  } catch (Raised& raised) {
    pass_on();
    // Of a model's refusal on every path, nothing is known but that this step gives nothing.
    if (!raised.failure && raised.left_a_library) return mark_undecided(in), Value::unknown();
    if (raised.failure && raised.failure->place.file == nullptr)
      raised.failure->inside.insert(raised.failure->inside.begin(), site.place);
    throw;
  }
}

}  // namespace

Value at_watched_site(Activation& act, const Node& node, std::span<const Operand> operands,
                      const Value& callee, Action<Value> action) {
  if (LossTrace* trace = LossTrace::current()) {
    for (const Operand& operand : operands) trace->note_used(operand.value);
    trace->note_used(callee, true);
  }
  if (act.is_model) return action();
  Interpreter& in = act.in;
  Site site{{act.frame->code.file, &node}, operands};
  site.first_step = in.budget.steps;
  const Scoped current(in.site, &site);
  if (act.is_library) return at_installed_site(act, site, callee, action);
  Value result;
  try {
    result = action();
  } catch (Raised& raised) {
    if (raised.is_model_fault && raised.left_a_library && !is_caught(in, raised.type))
      return absorb_slip(in, site, raised);
    const bool is_from_library =
        raised.failure ? raised.failure->place.file == nullptr : raised.left_a_library;
    if (!is_from_library) throw;
    result = settle_failure(in, site, raised);
  }
  if (result.is_failed()) return result;
  if (!in.exceptions.catchers.empty() && may_have_raised(operands, callee, result))
    in.note_uncertainty();
  if (follows_a_failure(in, operands) && (site.is_operation || result.is_unknown()))
    return Value::failed();
  if (in.options.traces && in.muted == 0) mark_origins(in, site.place, operands, result);
  if (site.is_operation && !site.is_undecided) note_proved(in, result);
  if (site.is_operation && in.muted == 0)
    in.observer.on_operation({site.place, operands, callee, result,
                              !site.is_undecided && !result.is_unknown(Value::Sort::Any),
                              site.wants_data});
  return result;
}

Raised unplaced_failure(std::string_view code, std::string message, Ref<Class> type) {
  auto failure = std::make_shared<Failure>();
  failure->code = code;
  failure->message = std::move(message);
  failure->exception = type->name.text();
  failure->is_operation = true;
  return {.type = std::move(type), .failure = std::move(failure), .is_about_tensors = true};
}

void throw_failure(Interpreter& in, const OpFailure& failure, Library library) {
  const std::string_view exception = failure.exception.empty()
                                         ? dialect_of(library).exception_for(failure.fault)
                                         : failure.exception;
  Raised raised =
      unplaced_failure(code_of(failure.fault), failure.message, exception_class(in, exception));
  raised.failure->clash = failure.clash;
  if (failure.fault == Fault::AssertionFailed)
    raised.is_about_tensors = is_assertion_of_shapes(in, library);
  throw std::move(raised);
}

void locate(Interpreter& in, Failure& failure, const Node& node) {
  bool is_same_expression = false;
  for (const Activation* act = in.activation; act != nullptr; act = act->caller) {
    if (act->is_library) continue;
    if (failure.place.file == nullptr) {
      failure.place = {act->frame->code.file, &node};
    } else if (!is_same_expression && act->node->kind != NodeKind::Block) {
      failure.called_from.push_back(act->place());
    }
    is_same_expression = is_comprehension(*act);
  }
  std::reverse(failure.called_from.begin(), failure.called_from.end());
}

std::optional<Guess> report(Interpreter& in, Failure& failure) {
  if (in.muted > 0 || failure.place.file == nullptr) return ++in.counts.failures, std::nullopt;
  failure.guesses = guesses_behind(in, failure);
  if (const std::optional<Guess> guess = in.observer.judge(failure)) {
    in.guesses.held.push_back({guess->kind, failure.place.node});
    if (guess->kind == Guess::Kind::Defaults || guess->kind == Guess::Kind::Unexpected)
      ++in.counts.failures;
    if (guess->kind == Guess::Kind::Arm || guess->kind == Guess::Kind::Alternative)
      note_unfinished(in);
    return guess;
  }
  ++in.counts.failures;
  in.observer.on_failure(failure);
  if (in.is_dynamic()) throw Halt{};
  return std::nullopt;
}

void report_uncaught(Interpreter& in, const Raised& raised, bool only_tensor_problems) {
  if (!raised.failure || raised.is_conditional || raised.is_model_fault) return;
  Failure& failure = *raised.failure;
  // After one mistake the program's lists and attributes are not what it meant them to be.
  if (raised.is_about_tensors || (!only_tensor_problems && in.counts.failures == 0)) {
    report(in, failure);
  } else if (in.counts.failures == 0 && in.muted == 0 && failure.place.file != nullptr &&
             (failure.place.node->kind != NodeKind::Raise || !failure.called_from.empty())) {
    const std::string reason =
        "what follows was not checked, since the program stops here: " + failure.message;
    note_loss(Loss::Kind::Abandoned, reason, failure.place);
    in.observer.on_abandoned(failure.place, reason);
  }
}

void stop_if_undecided(Interpreter& in, std::string_view effect) {
  if (!in.options.is_running) return;
  Place cause = first_fork(in);
  for (const Catcher& catcher : in.exceptions.catchers) {
    const Activation& act = *catcher.activation;
    if (cause.file != nullptr || catcher.raises == nullptr || act.is_library ||
        catcher.uncertainties == in.counts.uncertainties)
      continue;
    cause = catcher.statement != nullptr
                ? Place{act.frame->code.file, (*catcher.statement)[0].children[0]}
                : act.place();
  }
  if (cause.file == nullptr && !in.heap.has_other_paths()) return;
  const Place place = user_place(in);
  in.observer.on_failure(
      {.code = "unknown-condition",
       .message =
           fmt::format("the run stops here, since {} depends on this, which is not known", effect),
       .place = cause.file != nullptr ? cause : place});
  throw Halt{};
}

void note_abandoned(Interpreter& in, std::string_view reason) {
  in.recordings.spoil();
  if (in.budget.is_spent()) note_unfinished(in);
  const Place place = user_place(in);
  note_loss(in.budget.is_spent() ? Loss::Kind::Budget : Loss::Kind::Abandoned, reason, place);
  if (place.file != nullptr && in.muted == 0) in.observer.on_abandoned(place, reason);
}

void mark_undecided(Interpreter& in) {
  in.note_uncertainty();
  if (LossTrace* trace = LossTrace::current()) trace->note_undecided();
  // A package's statement is part of the expression that called it.
  const bool is_in_package =
      in.site == nullptr && in.activation != nullptr && in.activation->is_library;
  if (Site* site = is_in_package ? in.activation->outer_site : in.site) site->is_undecided = true;
}

void note_unmodelled(Interpreter& in, std::string_view what) {
  in.recordings.spoil();
  const Place place = user_place(in);
  note_loss(Loss::Kind::Unmodelled, what, place);
  if (place.file != nullptr && in.muted == 0) in.observer.on_unmodelled(place, what);
}

Place user_site(const Interpreter& in) {
  const Activation* act = in.activation;
  while (act != nullptr && act->is_model) act = act->caller;
  return in.site != nullptr && act != nullptr && !act->is_library ? in.site->place : user_place(in);
}

Place user_place(const Interpreter& in) {
  for (const Activation* act = in.activation; act != nullptr; act = act->caller)
    if (!act->is_library) return act->place();
  return {};
}

}  // namespace tsensor
