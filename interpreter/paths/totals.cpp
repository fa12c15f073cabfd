#include "interpreter/paths/totals.hpp"

#include <algorithm>

#include "interpreter/paths/limits.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/execution.hpp"
#include "runtime/kernels/memory.hpp"

namespace tsensor {
namespace {

/// As much of `wanted` as the reserve can spare.
std::int64_t from_reserve(const Budget& budget, std::int64_t wanted) {
  constexpr std::int64_t kParts = 16;
  const std::int64_t reserve = std::min(2 * budget.promising_limit, budget::kReserveSteps);
  const std::int64_t left = budget.is_full ? 0 : budget.promising_limit + reserve - budget.steps;
  return std::min(wanted, std::max(left / kParts, budget::kLeastShare));
}

std::string spent_memory(const Interpreter& in) {
  return fmt::format("the budget of memory ({}) ran out; --max-memory raises it",
                     kernels::describe_bytes(static_cast<double>(memory_allowed(in))));
}

bool affords_work(void* owner, std::int64_t units) {
  Interpreter& in = *static_cast<Interpreter*>(owner);
  if (in.is_dynamic()) return true;
  const Budget& budget = in.budget;
  const std::size_t bytes = budget.bytes_at_weighing + work::kBytesPerUnit * units;
  const bool has_room = units <= work::kSlight || bytes <= memory_allowed(in) / 2;
  // Refused work is not charged, so the rest of the statement's is refused too.
  const std::int64_t unpaid = budget.meter.done + units - budget.meter.charged;
  if (has_room && !is_overdrawn(in, unpaid / budget::kWorkPerStep)) return charge_work(in), true;
  note_abandoned(
      in, "a large value was not computed: " + (has_room ? spent_budget(in) : spent_memory(in)));
  mark_undecided(in);
  return false;
}

}  // namespace

void reset_budget(Interpreter& in) {
  Budget& budget = in.budget;
  budget.other_steps += std::exchange(budget.steps, 0);
  budget.step_limit = in.is_dynamic() ? INT64_MAX : budget::kProgramSteps;
  budget.promising_limit = in.is_dynamic() ? 0 : budget::kProgramSteps;
  budget.meter.affords = affords_work;
  budget.meter.owner = &in;
  if (in.options.time_limit)
    budget.deadline = std::chrono::steady_clock::now() + *in.options.time_limit;
  plan_weighing(in);
}

void charge_work(Interpreter& in) {
  Budget& budget = in.budget;
  const std::int64_t steps =
      (budget.meter.done - budget.meter.charged - budget::kFreeWork) / budget::kWorkPerStep;
  if (steps <= 0 || in.is_dynamic()) return;
  budget.meter.charged += steps * budget::kWorkPerStep;
  budget.steps += steps;
  stop_if_due(in);
  check_memory(in);
}

void count_step(Interpreter& in) {
  constexpr std::int64_t kStepsPerCheck = 64;
  // What a statement makes besides, as a bound for the weighing.
  constexpr std::int64_t kStatementWork = 32;
  Budget& budget = in.budget;
  const bool was_long = budget.meter.done - budget.meter.charged > budget::kFreeWork;
  if (was_long) charge_work(in);
  budget.meter.charged = budget.meter.done += kStatementWork;
  if (++budget.steps % kStepsPerCheck != 0 && !was_long) return;
  stop_if_due(in);
  check_memory(in);
}

void credit_source(Interpreter& in, const Node& statement) {
  constexpr std::int64_t kWorkPerByte = 4;
  if (statement.kind == NodeKind::Assign || statement.kind == NodeKind::AnnAssign)
    in.budget.meter.charged += kWorkPerByte * (statement.span.end - statement.span.begin);
}

void refresh_budget(Interpreter& in, Place statement) {
  Budget& budget = in.budget;
  if (statement.file == in.loaded.main_source && budget.refreshed.insert(statement.node).second)
    budget.step_limit =
        budget.steps + from_reserve(budget, budget.promising_limit / budget::kFreshShare);
}

bool is_overdrawn(const Interpreter& in, std::int64_t steps) {
  const Budget& budget = in.budget;
  if (budget.steps + steps <= budget.step_limit) return false;
  const std::int64_t first_step = in.site != nullptr ? in.site->first_step : 0;
  return budget.steps + steps - std::max(first_step, budget.step_limit) >
         from_reserve(budget, budget::kOverdraft);
}

std::string spent_budget(const Interpreter& in) {
  if (in.budget.is_full) return spent_memory(in);
  const std::int64_t limit = in.budget.promising_limit;
  const bool is_all = in.budget.steps > limit;
  const std::string_view owner = limit == budget::kProgramSteps && is_all ? "the file"
                                 : limit < budget::kPromisingSteps        ? "all that nothing calls"
                                                                   : "this function or import";
  return fmt::format("the budget of steps ran out for {}", owner);
}

bool afford(Interpreter& in, std::int64_t steps) {
  constexpr std::int64_t kWorkPerElement = 4;
  if (in.is_dynamic()) {
    if (steps > limit::kContainerSize ||
        static_cast<std::size_t>(steps) > in.environment.memory_limit)
      throw LimitExceeded{fmt::format("a container of {} elements is too large", steps)};
    work::count(steps * kWorkPerElement);
    count_step(in);
    return true;
  }
  if (steps > budget::kContainerSize || !work::afford(steps * kWorkPerElement)) return false;
  charge_work(in);
  return !is_overdrawn(in);
}

}  // namespace tsensor
