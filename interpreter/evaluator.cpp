#include "interpreter/evaluator.hpp"

#include "interpreter/modules/modules.hpp"
#include "interpreter/paths/control.hpp"
#include "interpreter/paths/limits.hpp"
#include "interpreter/paths/totals.hpp"
#include "interpreter/python/builtins/builtin_types.hpp"
#include "interpreter/python/execution.hpp"
#include "runtime/checkpoint.hpp"

namespace tsensor {
namespace {

/// Runs `action` under the options' limits, and reports a limit that it passes.
Value within_limits(Interpreter& in, const SourceFile& file, Action<Value> action) {
  in.stack_base = static_cast<const char*>(__builtin_frame_address(0));
  reset_budget(in);
  const Scoped meter(work::meter, &in.budget.meter);
  in.counts.failures = 0;
  in.exceptions.unwound_from = {&file, file.top().body};
  const Checkpoints checkpoints([&in] { stop_if_due(in); });
  std::string limit;
  try {
    return action();
  } catch (const Halt&) {
    in.exceptions.handled.clear();
    return {};
  } catch (const LimitExceeded& exceeded) {
    limit = exceeded.message;
  } catch (const std::bad_alloc&) {
    limit = "there is not enough memory";
  }
  in.exceptions.handled.clear();
  in.observer.on_failure(
      {.code = "limit-exceeded", .message = limit, .place = in.exceptions.unwound_from});
  return {};
}

}  // namespace

Interpreter::Interpreter(EvaluatorOptions options, Observer& observer)
    : options(std::move(options)),
      observer(observer),
      heap(environment),
      loaded{.main = make<Module>("__main__")} {
  environment.computes_all = this->options.is_dynamic;
  environment.draws_samples = this->options.is_running;
  const bool has_limit = this->options.memory_limit != SIZE_MAX;
  environment.memory_limit = has_limit ? this->options.memory_limit : limit::kDefaultMemory;
  // A script has every library without importing it.
  if (this->options.is_script) loaded.main->imported_libraries = ~0U;
}

Interpreter::~Interpreter() = default;

Evaluator::Evaluator(EvaluatorOptions options, Observer& observer)
    : interpreter_(std::make_unique<Interpreter>(std::move(options), observer)) {}

Evaluator::~Evaluator() = default;

Value Evaluator::run(const SharedSource& file) {
  Interpreter& in = *interpreter_;
  const SourceFile& source = adopt(in, file);
  return within_limits(in, source, [&] {
    if (in.loaded.main_source == nullptr) start_main_module(in, source);
    Value last = run_module(in, *in.loaded.main, source);
    finish_main_module(in);
    return last;
  });
}

Value Evaluator::preview(const SharedSource& file) {
  Interpreter& in = *interpreter_;
  const Scoped is_dynamic(in.environment.computes_all, false);
  const Scoped is_running(in.options.is_running, false);
  const Scoped draws_samples(in.environment.draws_samples, false);
  // What the first file sets up is not to be undone.
  if (in.loaded.main_source == nullptr) run(std::make_shared<const SourceFile>(file->path(), ""));
  World before;
  const TentativeEscapes escapes(in);
  Value value = run(file);
  before.swap();
  return value;
}

std::optional<std::string> Evaluator::represent(const Value& value) {
  Interpreter& in = *interpreter_;
  const SourceFile& source = *in.loaded.main_source;
  std::optional<std::string> text;
  within_limits(in, source, [&] {
    Activation act(in, make<Frame>(source.top(), nullptr, in.loaded.main));
    const Scoped raised(in.exceptions.raised, {});
    guarded(act, [&] { return text = builtins::to_repr(in, value).text, Flow::Next; });
    return Value();
  });
  return text;
}

void Evaluator::explore(const std::function<void(Interpreter&)>& action) {
  Interpreter& in = *interpreter_;
  if (in.loaded.main_source == nullptr || in.is_dynamic()) return;
  within_limits(in, *in.loaded.main_source, [&] { return action(in), Value(); });
}

std::vector<std::pair<Name, Value>> Evaluator::globals() const {
  std::vector<std::pair<Name, Value>> variables;
  for (const Namespace::Entry& entry : interpreter_->loaded.main->attributes.entries())
    if (entry.value.is_bound() && entry.value.as<LazyImport>() == nullptr &&
        !entry.name.text().starts_with("__"))
      variables.emplace_back(entry.name, entry.value);
  return variables;
}

}  // namespace tsensor
