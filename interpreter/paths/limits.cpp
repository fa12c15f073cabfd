#include "interpreter/paths/limits.hpp"

#include <algorithm>

#include "interpreter/paths/sites.hpp"
#include "interpreter/paths/totals.hpp"
#include "interpreter/syntax/targets.hpp"
#include "runtime/kernels/memory.hpp"
#include "runtime/op.hpp"

namespace tsensor {
namespace {

/// The least arithmetic that each takes for an n by n matrix, as a multiple of n cubed.
constexpr std::pair<std::string_view, double> kFactorisations[] = {
    {"svd", 30}, {"svdvals", 10}, {"eig", 40},  {"eigh", 4},      {"qr", 1},
    {"inv", 2},  {"solve", 0.6},  {"det", 0.6}, {"slogdet", 0.6}, {"cholesky", 0.3}};
/// More than they reach on any processor.
constexpr double kFastestFlops = 2e10;

bool is_way_out(const Node& node) {
  constexpr NodeKind kExits[] = {NodeKind::Break, NodeKind::Return, NodeKind::Raise,
                                 NodeKind::Yield, NodeKind::YieldFrom};
  return std::ranges::count(kExits, node.kind) > 0 || node.name.text().ends_with("exit");
}

/// How far the values may grow unweighed.
std::size_t slack_of(const Interpreter& in) {
  return std::clamp(memory_allowed(in) / 8, std::size_t{1} << 20U, std::size_t{32} << 20U);
}

}  // namespace

void check_stack(const Interpreter& in) {
  const auto used = in.stack_base - static_cast<const char*>(__builtin_frame_address(0));
  if (in.activation != nullptr &&
      used > static_cast<std::ptrdiff_t>(Evaluator::kStackBytes / 8 * 7))
    throw LimitExceeded{"calls or values nest too deeply"};
}

std::size_t memory_allowed(const Interpreter& in) {
  return in.is_dynamic() || in.options.memory_limit != SIZE_MAX ? in.environment.memory_limit
                                                                : budget::kMemory;
}

void plan_weighing(Interpreter& in) {
  // Weighing visits every object, so a larger heap is weighed less often.
  const std::size_t bytes = in.budget.bytes_at_weighing;
  const std::size_t first_mark = std::min(memory_allowed(in), budget::kMemory) / 2;
  const std::size_t growth =
      std::max({slack_of(in), bytes / 4, first_mark - std::min(bytes, first_mark)});
  in.budget.work_at_next_weighing =
      in.budget.meter.done + static_cast<std::int64_t>(growth / work::kBytesPerUnit);
}

void weigh_heap(Interpreter& in) {
  Budget& budget = in.budget;
  const std::size_t allowed = memory_allowed(in);
  const auto weight = [&] {
    return in.heap.weigh().bytes + Storage::bytes_in_use() + budget.meter.kept_bytes;
  };
  std::size_t bytes = 0;
  // Static mode looks for cycles only before it takes a budget away.
  const std::size_t mark = budget.bytes_at_weighing > allowed / 2 ? allowed : allowed / 2;
  if (in.is_dynamic() || ((bytes = weight()) > mark && !budget.is_full)) {
    in.heap.free_cycles();
    bytes = weight();
  }
  budget.bytes_at_weighing = bytes;
  budget.tensor_bytes_at_weighing = Storage::bytes_in_use();
  plan_weighing(in);
  budget.is_full = bytes > allowed && !in.is_dynamic();
  if (bytes > allowed && in.is_dynamic())
    throw LimitExceeded{fmt::format("the program's values are over the memory limit of {}",
                                    kernels::describe_bytes(static_cast<double>(allowed)))};
}

void check_memory(Interpreter& in) {
  Budget& budget = in.budget;
  // A few cycles can hold large tensors, so growth in those is a reason to look too.
  if (budget.meter.done >= budget.work_at_next_weighing ||
      Storage::bytes_in_use() > budget.tensor_bytes_at_weighing / 4 * 5 + slack_of(in))
    weigh_heap(in);
  if (budget.is_full && !in.is_dynamic())
    budget.step_limit = std::min(budget.step_limit, budget.steps - 1);
}

void check_endless_loop(const Interpreter& in, const Node& loop, std::int64_t steps) {
  if (steps < limit::kEndlessSteps || in.budget.deadline || in.options.interrupt != nullptr) return;
  const auto is_try = [](const Catcher& each) {
    return each.statement != nullptr || each.classes.is_bound();
  };
  if (never_ends(loop) && std::ranges::none_of(in.exceptions.catchers, is_try) &&
      !has_node(loop.children[1], is_way_out))
    throw LimitExceeded{
        fmt::format("this loop has no way out, and has run {} statements", limit::kEndlessSteps)};
}

void check_duration(const Interpreter& in, const Op& op, std::span<const Datum> arguments) {
  if (arguments.empty() || !arguments[0].tensor) return;
  const Tensor& matrices = *arguments[0].tensor;
  const int rank = matrices.shape.listed();
  if (rank < 2 || !matrices.has_data() ||
      (!in.is_dynamic() &&
       less(Environment::kStaticElements, matrices.shape.element_count()) != Truth::No))
    return;
  const auto* row =
      std::ranges::find(kFactorisations, op.name, &std::pair<std::string_view, double>::first);
  if (row == std::end(kFactorisations)) return;
  const Size side = min(matrices.shape[rank - 1], matrices.shape[rank - 2]);
  const double flops = row->second * static_cast<double>(side.number()) *
                       static_cast<double>(matrices.shape.element_count().number());
  if (!in.is_dynamic()) return work::count(static_cast<std::int64_t>(flops / 4));
  if (!in.options.time_limit) return;
  const double seconds = std::chrono::duration<double>(*in.options.time_limit).count();
  if (flops / kFastestFlops > seconds)
    throw LimitExceeded{fmt::format("{} of shape {} would pass the time limit of {} s", op.name,
                                    matrices.shape, seconds)};
}

void note_overflow(Interpreter& in, Operator op, std::int64_t right) {
  const bool grows = op == Operator::Power || op == Operator::ShiftLeft;
  if (in.is_dynamic() && grows && right > limit::kIntegerBits)
    throw LimitExceeded{
        fmt::format("an integer of over {} bits is too large", limit::kIntegerBits)};
  if (!in.activation->is_model) note_unmodelled(in, "an integer beyond 64 bits");
}

}  // namespace tsensor
