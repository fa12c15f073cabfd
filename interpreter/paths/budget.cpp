#include "interpreter/paths/budget.hpp"

#include <algorithm>
#include <bit>

#include "interpreter/launch/endings.hpp"
#include "interpreter/paths/totals.hpp"
#include "interpreter/python/builtins/support.hpp"

namespace tsensor {
namespace {

/// How much an argument or a result tells, from least to most.
enum class Worth : std::uint8_t { Plain, Blank, Promising };

Worth worth_of(const Value& value, bool looks_inside = true) {
  if (value.is_unknown()) return Worth::Blank;
  if (const Tensor* tensor = tensor_of(value)) {
    const bool tells = tensor->shape.sizes.size() > 2 || tells_sizes(value);
    return tells ? Worth::Promising : Worth::Blank;
  }
  if (const auto* instance = value.as<Instance>())
    return is_layer(*instance->type) ? Worth::Promising : Worth::Plain;
  const Values* items = looks_inside ? builtins::items_of(value) : nullptr;
  if (items == nullptr || items->empty()) return Worth::Plain;
  return std::max(worth_of(items->front(), false), worth_of(items->back(), false));
}

Worth worth_of(const Arguments& arguments) {
  Worth most = arguments.more_positional || arguments.more_keywords ? Worth::Blank : Worth::Plain;
  for (const Value& value : arguments.positional) most = std::max(most, worth_of(value));
  for (const auto& keyword : arguments.keywords) most = std::max(most, worth_of(keyword.second));
  return most;
}

/// A trainer's methods are where a program runs its network, so they may waste this much more.
constexpr std::int64_t kTrainerFactor = 6;

bool holds_layer(const Value& value) {
  const auto* instance = value.as<Instance>();
  return instance != nullptr &&
         std::ranges::any_of(instance->attributes.entries(), [](const Namespace::Entry& entry) {
           const auto* member = entry.value.as<Instance>();
           return member != nullptr && is_layer(*member->type);
         });
}

/// Runs `run` up to `limit`. The steps that it is granted on top extend the caller's limit too.
Value run_until(Interpreter& in, std::int64_t limit, Action<Value> run) {
  struct Restorer {
    ~Restorer() {
      const std::int64_t granted =
          limit > outer ? in.budget.steps - start : in.budget.step_limit - limit;
      in.budget.step_limit = std::min(outer + granted, in.budget.promising_limit);
    }
    Interpreter& in;
    std::int64_t start;
    std::int64_t limit;
    std::int64_t outer;
  };
  const Restorer restorer{in, in.budget.steps, limit, std::exchange(in.budget.step_limit, limit)};
  return run();
}

constexpr std::string_view kToldNothing = "its earlier calls were long and told no shapes";

Value call_within_limit(Interpreter& in, Function& function, const Arguments& arguments,
                        Action<Value> run) {
  const Worth worth = worth_of(arguments);
  if (worth == Worth::Promising && in.budget.step_limit < in.budget.promising_limit)
    return run_until(in, in.budget.promising_limit, run);
  if (worth == Worth::Promising || function.module().is_model) return run();
  if (function.module().is_installed)
    return run_until(in,
                     std::min(in.budget.steps + budget::kInstalledSteps,
                              std::max(in.budget.step_limit, in.budget.promising_limit)),
                     run);
  const Code& code = function.code;
  // All of the project that a launch runs is what is being checked.
  const bool is_imported =
      code.file != in.loaded.main_source && !(is_launched(in) && !function.module().is_installed &&
                                              in.budget.promising_limit == budget::kProgramSteps);
  if (!is_imported && in.budget.promising_limit == budget::kProgramSteps) return run();
  const bool runs_network = in.budget.promising_limit == budget::kProgramSteps &&
                            arguments.size() > 0 && holds_layer(arguments[0]);
  const std::int64_t allowance =
      in.budget.promising_limit / budget::kWastedShare * (runs_network ? kTrainerFactor : 1);
  std::int64_t& wasted = in.budget.wasted_steps[&code];
  if (wasted >= allowance) return skip_call(in, function, arguments, kToldNothing);

  const std::int64_t steps_left = in.budget.step_limit - in.budget.steps;
  const std::int64_t start = in.budget.steps;
  Value result = run_until(
      in, in.budget.steps + (is_imported ? std::min(steps_left, allowance) : steps_left), run);
  const std::int64_t spent =
      std::min(in.budget.steps - start, steps_left - (in.budget.step_limit - in.budget.steps));
  const bool told_nothing = worth == Worth::Blank && spent > budget::kCheapCallSteps &&
                            (result.is_none() || worth_of(result) == Worth::Blank);
  if (told_nothing && in.budget.promising_limit != budget::kProgramSteps) wasted += allowance;
  // Giving up on a decorator would lose every later function that has it.
  const bool has_paid = worth_of(result) == Worth::Promising || result.as<Function>() != nullptr;
  if (is_imported && spent > budget::kCheapCallSteps && !has_paid) wasted += spent;
  return result;
}

std::uint64_t mixed(std::uint64_t digest, std::uint64_t word) {
  constexpr std::uint64_t kMultiplier = 1'000'003;
  return digest * kMultiplier + word;
}

std::uint64_t digest_of_shape(const Value& value) {
  std::uint64_t digest = 1;
  if (const Tensor* tensor = tensor_of(value))
    for (const Size size : tensor->shape.sizes)
      digest = mixed(digest, static_cast<std::uint64_t>(size.known().value_or(-1)));
  return digest;
}

/// Tells apart the arguments that may lead a function to other shapes.
std::uint64_t digest_of_argument(const Value& value, bool looks_inside = true) {
  if (const auto* instance = value.as<Instance>())
    return std::bit_cast<std::uintptr_t>(instance->built_at.node);
  if (const auto* text = value.as<Str>()) return std::hash<std::string>()(text->text);
  if (const Values* items = looks_inside ? builtins::items_of(value) : nullptr;
      items != nullptr && !items->empty())
    return mixed(digest_of_argument(items->front(), false),
                 digest_of_argument(items->back(), false));
  return mixed(digest_of_shape(value), value.known_integer().value_or(-1));
}

/// A network on unknown inputs goes through the same motions for each token of each prompt.
Value call_while_fresh(Interpreter& in, Function& function, const Arguments& arguments,
                       Action<Value> run) {
  if (function.module().is_model || function.code.file == in.loaded.main_source)
    return call_within_limit(in, function, arguments, run);
  std::uint64_t key = std::bit_cast<std::uintptr_t>(&function.code);
  for (const Value& value : arguments.positional) key = mixed(key, digest_of_argument(value));
  for (const auto& keyword : arguments.keywords)
    key = mixed(key, digest_of_argument(keyword.second));
  Budget& budget = in.budget;
  const auto known = budget.stale_steps.find(key);
  const std::int64_t stale = known != budget.stale_steps.end() ? known->second : 0;
  if (stale > budget::kStaleSteps) return skip_call(in, function, arguments, kToldNothing);
  const std::int64_t start = budget.steps;
  const std::size_t proofs = budget.proofs.size();
  Value result = call_within_limit(in, function, arguments, run);
  if (budget.proofs.size() != proofs || worth_of(result) != Worth::Blank)
    budget.stale_steps.erase(key);
  else if (budget.steps - start > budget::kCheapCallSteps)
    budget.stale_steps[key] = stale + budget.steps - start;
  return result;
}

}  // namespace

Speculation::Speculation(Interpreter& in, std::int64_t steps)
    : budget_(in.budget),
      steps_(budget_.steps, 0),
      limit_(budget_.step_limit, in.is_dynamic() ? INT64_MAX : steps),
      promising_limit_(budget_.promising_limit, in.is_dynamic() ? 0 : budget::kPromisingSteps) {}

void charge_visits(Interpreter& in, std::size_t objects) {
  constexpr std::size_t kFreeVisits = 64;
  constexpr std::size_t kVisitsPerStep = 4;
  if (objects > kFreeVisits)
    in.budget.steps += static_cast<std::int64_t>((objects - kFreeVisits) / kVisitsPerStep);
}

bool is_layer(const Class& type) {
  const auto is_from_library = [](const Class& each) {
    const Value* member = each.is_model ? each.attributes.find(TSENSOR_NAME("__call__")) : nullptr;
    const auto* function = member != nullptr ? member->as<Function>() : nullptr;
    return function != nullptr && function->module().is_tensor_library;
  };
  return is_from_library(type) ||
         std::any_of(type.ancestors.begin(), type.ancestors.end(),
                     [&](const Ref<Class>& ancestor) { return is_from_library(*ancestor); });
}

bool has_layer_first(const Arguments& arguments) {
  const Instance* self = receiver_of(arguments);
  return self != nullptr && is_layer(*self->type);
}

bool tells_sizes(const Value& value) {
  if (const Tensor* tensor = tensor_of(value))
    return std::ranges::any_of(tensor->shape.sizes,
                               [](Size size) { return !size.is(1) && size.is_spelled(); });
  const Values* items = builtins::items_of(value);
  const auto tells = [](const Value& item) {
    return tensor_of(item) != nullptr && tells_sizes(item);
  };
  return items != nullptr && !items->empty() && (tells(items->front()) || tells(items->back()));
}

void note_proved(Interpreter& in, const Value& result) {
  if (!tells_sizes(result)) return;
  ++in.budget.telling_operations;
  const std::uint64_t digest = digest_of_shape(result);
  in.budget.shape_digest += digest;
  if (in.site != nullptr && !in.is_dynamic())
    in.budget.proofs.insert(mixed(std::bit_cast<std::uintptr_t>(in.site->place.node), digest));
}

Value call_patiently(Interpreter& in, Function& function, const Arguments& arguments,
                     Action<Value> run) {
  // Skipping a layer's own method would lose more of the layer than it saves.
  if (function.module().is_model || in.budget.promising_limit != budget::kProgramSteps ||
      (function.parent->code.kind == Code::Kind::Class && has_layer_first(arguments)) ||
      std::ranges::any_of(arguments.positional, tells_sizes))
    return call_while_fresh(in, function, arguments, run);
  Budget& budget = in.budget;
  std::int64_t& idle = budget.idle_steps[&function.code];
  if (budget.settling_loops > 0 && idle > budget::kIdleSteps)
    return skip_call(in, function, arguments, kToldNothing);
  const auto balance = [&] {
    return budget.steps - budget.telling_operations * budget::kTellingOperationSteps;
  };
  const std::int64_t before = balance();
  Value result = call_while_fresh(in, function, arguments, run);
  idle = std::max<std::int64_t>(idle + balance() - before, 0);
  return result;
}

}  // namespace tsensor
