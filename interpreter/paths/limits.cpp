#include "interpreter/paths/limits.hpp"

#include <algorithm>

#include "interpreter/paths/sites.hpp"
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

}  // namespace

void check_stack(const Interpreter& in) {
  const auto used = in.stack_base - static_cast<const char*>(__builtin_frame_address(0));
  if (in.activation != nullptr &&
      used > static_cast<std::ptrdiff_t>(Evaluator::kStackBytes / 8 * 7))
    throw LimitExceeded{"calls or values nest too deeply"};
}

void check_memory(Interpreter& in, std::int64_t work) {
  in.budget.work_until_weighing -= work;
  // A few cycles can hold large tensors, so growth in those is a reason to look too.
  const std::size_t slack = std::min(in.environment.memory_limit / 4, std::size_t{32} << 20U);
  const bool has_grown =
      Storage::bytes_in_use() > in.budget.tensor_bytes_at_weighing / 2 * 3 + slack;
  if (in.budget.work_until_weighing > 0 && !has_grown) return;
  in.heap.free_cycles();
  in.budget.tensor_bytes_at_weighing = Storage::bytes_in_use();
  const Heap::Weight weight = in.heap.weigh();
  // Weighing visits every object, so a larger heap is weighed less often.
  constexpr std::int64_t kLeastInterval = 1 << 16;
  in.budget.work_until_weighing = std::max(kLeastInterval, weight.objects / 2);
  if (weight.bytes + Storage::bytes_in_use() > in.environment.memory_limit)
    throw LimitExceeded{
        fmt::format("the program's values are over the memory limit of {}",
                    kernels::describe_bytes(static_cast<double>(in.environment.memory_limit)))};
}

void check_endless_loop(const Interpreter& in, const Node& loop, std::int64_t steps) {
  if (steps < limit::kEndlessSteps || in.budget.deadline || in.options.interrupt != nullptr) return;
  const bool is_constant = loop[0].kind == NodeKind::Bool || loop[0].kind == NodeKind::Int;
  const auto is_try = [](const Catcher& each) {
    return each.statement != nullptr || each.classes.is_bound();
  };
  if (is_constant && std::ranges::none_of(in.exceptions.catchers, is_try) &&
      !has_node(loop.children[1], is_way_out))
    throw LimitExceeded{
        fmt::format("this loop has no way out, and has run {} statements", limit::kEndlessSteps)};
}

void check_duration(const Interpreter& in, const Op& op, std::span<const Datum> arguments) {
  if (!in.options.time_limit || arguments.empty() || !arguments[0].tensor) return;
  const Tensor& matrices = *arguments[0].tensor;
  const int rank = matrices.shape.listed();
  if (rank < 2 || !matrices.has_data()) return;
  const auto* row =
      std::ranges::find(kFactorisations, op.name, &std::pair<std::string_view, double>::first);
  if (row == std::end(kFactorisations)) return;
  const Size side = min(matrices.shape[rank - 1], matrices.shape[rank - 2]);
  const double flops = row->second * static_cast<double>(side.number()) *
                       static_cast<double>(matrices.shape.element_count().number());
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
