#include "interpreter/paths/sites.hpp"

#include <algorithm>

#include "interpreter/paths/control.hpp"
#include "interpreter/paths/observation.hpp"
#include "interpreter/tensors/tensors.hpp"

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
  return in.failures > 0 && std::any_of(operands.begin(), operands.end(), [](const Operand& each) {
           return holds_failed(each.value);
         });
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
    --in.uncertainties;
    throw std::move(raised);
  }
  if (in.heap.other_paths() > in.trusted_paths) {
    ++in.deferred_failures;
    throw Raised{.is_conditional = true};
  }
  report(in, *raised.failure);
  return Value::failed();
}

/// Values are for a program's tests to check. `torch._assert` is how models assert their sizes.
bool is_assertion_of_shapes(const Interpreter& in, Library library) {
  if (in.is_dynamic() || in.activation->guard_is_about_shapes) return true;
  return library == Library::Torch && in.site != nullptr &&
         std::ranges::none_of(in.site->operands, [](const Operand& operand) {
           return tensor_of(operand.value) != nullptr;
         });
}

bool is_comprehension(const Activation& act) {
  return act.frame->code.kind == Code::Kind::Comprehension ||
         act.frame->code.kind == Code::Kind::Class;
}

}  // namespace

Value at_site(Activation& act, const Node& node, std::span<const Operand> operands,
              const Value& callee, Action<Value> action) {
  act.node = &node;
  if (act.is_model) return action();
  Interpreter& in = act.in;
  Site site{{act.frame->code.file, &node}, operands};
  const Scoped current(in.site, &site);
  const std::int64_t failures = in.failures;
  Value result;
  try {
    result = action();
  } catch (Raised& raised) {
    const bool is_from_library =
        raised.failure ? raised.failure->place.file == nullptr : raised.left_a_library;
    if (!is_from_library) throw;
    result = settle_failure(in, site, raised);
  }
  if (result.is_failed()) return result;
  if (follows_a_failure(in, operands) && (site.is_operation || result.is_unknown()))
    return Value::failed();
  if (in.failures == failures && !in.is_dynamic() && node.kind != NodeKind::Attribute)
    in.doubts.note_success(node);
  if (in.options.traces && in.muted == 0) mark_origins(in, site.place, operands, result);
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
    if (act->is_model) continue;
    if (failure.place.file == nullptr) {
      failure.place = {act->frame->code.file, &node};
    } else if (!is_same_expression && act->node->kind != NodeKind::Block) {
      failure.called_from.push_back(act->place());
    }
    is_same_expression = is_comprehension(*act);
  }
  std::reverse(failure.called_from.begin(), failure.called_from.end());
}

void report(Interpreter& in, const Failure& failure) {
  ++in.failures;
  // Calls are skipped once the steps run out, so what is known may be stale.
  if (in.muted > 0 || in.budget.is_spent() || failure.place.file == nullptr) return;
  if (!in.doubts.admit(in, failure)) return;
  in.observer.on_failure(failure);
  if (in.is_dynamic()) throw Halt{};
}

void report_uncaught(Interpreter& in, const Raised& raised, bool only_tensor_problems) {
  if (!raised.failure || raised.is_conditional || raised.is_model_fault) return;
  // After one mistake the program's lists and attributes are not what it meant them to be.
  if (!raised.is_about_tensors && (only_tensor_problems || in.failures > 0)) return;
  report(in, *raised.failure);
}

void mark_undecided(Interpreter& in) {
  in.note_uncertainty();
  if (in.site != nullptr) in.site->is_undecided = true;
}

void note_unmodelled(Interpreter& in, std::string_view what) {
  const Place place = user_place(in);
  if (place.file != nullptr && in.muted == 0) in.observer.on_unmodelled(place, what);
}

Place user_place(const Interpreter& in) {
  for (const Activation* act = in.activation; act != nullptr; act = act->caller)
    if (!act->is_model) return act->place();
  return {};
}

}  // namespace tsensor
