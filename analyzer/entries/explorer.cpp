#include "analyzer/entries/explorer.hpp"

#include "interpreter/paths/control.hpp"
#include "interpreter/paths/limits.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/paths/totals.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/tensors/annotations.hpp"
#include "interpreter/tensors/contracts.hpp"
#include "interpreter/tensors/networks.hpp"

namespace tsensor {

Explorer::Explorer(Interpreter& in, std::int64_t functions)
    : in_(in),
      top_(make<Frame>(in.loaded.main_source->top(), nullptr, in.loaded.main)),
      act_(in, top_),
      waiting_(functions) {}

void Explorer::explore(const std::function<void()>& action) {
  const bool was_full = in_.budget.is_full;
  const std::size_t weight = in_.budget.bytes_at_weighing;
  run_within(next_share(), action);
  // What it made is gone, and must not count against those that follow.
  if (in_.budget.is_full != was_full ||
      in_.budget.bytes_at_weighing > weight + memory_allowed(in_) / 16)
    weigh_heap(in_);
}

std::int64_t Explorer::next_share() {
  constexpr std::int64_t kLeast = budget::kUncalledSteps / 4;
  const std::int64_t waiting = std::max<std::int64_t>(waiting_--, 1);
  if (steps_ < budget::kUnsharedSteps) return budget::kPromisingSteps;
  return std::clamp((budget::kUncalledTotal - steps_) / waiting, kLeast, budget::kPromisingSteps);
}

void Explorer::run_within(std::int64_t share, const std::function<void()>& action) {
  World before;
  const Speculation speculation(in_, std::min(share, budget::kUncalledSteps));
  in_.budget.promising_limit = share;
  const Scoped failures(in_.counts.failures, std::min<std::int64_t>(in_.counts.failures, 1));
  const TentativeEscapes escapes(in_);
  if (guarded(act_, [&] { return action(), Flow::Next; }) == Flow::Raise) {
    const Raised raised = std::exchange(in_.exceptions.raised, {});
    // The defaults need not go together, whatever it is that refuses them.
    if (!raised.is_about_tensors && raised.failure && in_.guesses.is_open(Guess::Kind::Defaults) &&
        raised.type->name != "NotImplementedError")
      in_.guesses.held.push_back({Guess::Kind::Defaults, raised.failure->place.node});
    else
      report_uncaught(in_, raised, true);
  }
  steps_ += in_.budget.steps;
  before.swap();
}

Value Explorer::unknown_argument(const Code& code, const Parameter& parameter,
                                 SizeNames& names) const {
  const Node* annotation = parameter.annotation;
  const bool may_be_none =
      parameter.default_value != nullptr && parameter.default_value->kind == NodeKind::None;
  if (annotation == nullptr || may_be_none) return Value::unknown();
  if (Value declared = declared_value(in_, {code.file, annotation}, names); declared.is_bound())
    return declared;
  if (const auto library = read_tensor_type({code.file, annotation}))
    return tensor_value(Tensor::unknown(*library));
  if (const Value* named = annotation->kind == NodeKind::Variable
                               ? in_.loaded.main->attributes.find(annotation->name)
                               : nullptr)
    if (Value record = declared_record(in_, *named); record.is_bound()) return record;
  return Value::unknown();
}

void Explorer::run_blind(const Code& code, const Ref<Frame>& parent, const Value& self) {
  const auto* layer = self.as<Instance>();
  BlindRun run(code, layer != nullptr ? layer->type.get() : nullptr,
               !in_.coverage.called.insert(&code).second);
  in_.coverage.explored.insert(&code);
  const Ref<Frame> frame = make<Frame>(code, parent, parent->module);
  auto names = std::make_unique<SizeNames>();
  for (std::size_t i = 0; i < code.parameters.size(); ++i) {
    const Parameter& parameter = code.parameters[i];
    const bool is_variadic =
        parameter.kind == Parameter::Kind::Rest || parameter.kind == Parameter::Kind::RestKeywords;
    frame->slots[i] = i == 0 && self.is_bound() && !is_variadic ? self
                      : is_variadic                             ? Value::unknown()
                                    : unknown_argument(code, parameter, *names);
  }
  const Values arguments = run.is_traced() ? frame->slots : Values();
  const Value result = enter_function(in_, frame, std::move(names));
  if (code.is_generator) collect(in_, result);
  if (!run.is_traced()) return;
  std::vector<Shape> required;
  for (std::size_t i = 0; i < code.parameters.size(); ++i)
    required.push_back(learned_shape(in_, arguments[i]));
  run.note_required(std::move(required));
}

bool Explorer::needs_run(const Code& code) const {
  const Coverage& coverage = in_.coverage;
  return !coverage.called.contains(&code) || has_contracts(in_, code) ||
         (coverage.unfinished.contains(&code) && !coverage.explored.contains(&code));
}

}  // namespace tsensor
