#include "analyzer/entries/uncalled.hpp"

#include "analyzer/entries/explorer.hpp"
#include "interpreter/paths/estimators.hpp"
#include "interpreter/tensors/work_notes.hpp"

namespace tsensor {
namespace {

/// Calls `visit` for each `def` and `class` in `node` that is in no other.
void each_definition(const Node* node, const std::function<void(const Node&)>& visit) {
  if (node == nullptr) return;
  if (node->kind == NodeKind::FunctionDef || node->kind == NodeKind::ClassDef) return visit(*node);
  if (node->kind < NodeKind::Block) return;
  for (const Node* child : node->children) each_definition(child, visit);
}

std::int64_t count_uncalled(const Interpreter& in, const Code& code) {
  std::int64_t count = 0;
  each_definition(code.body, [&](const Node& definition) {
    const bool is_uncalled =
        definition.kind == NodeKind::FunctionDef && !in.coverage.called.contains(definition.code);
    count += (is_uncalled ? 1 : 0) + count_uncalled(in, *definition.code);
  });
  return count;
}

/// Any function may have run before the one that is being checked.
void forget_changing_globals(Interpreter& in, const Code& code) {
  Module& main = *in.loaded.main;
  each_definition(code.body, [&](const Node& definition) {
    if (definition.kind == NodeKind::ClassDef) return forget_changing_globals(in, *definition.code);
    const Summary& summary = summary_of(*definition.code);
    for (const Summary::Variable& variable : summary.changed.variables)
      if (const Value* value = main.attributes.find(variable.name))
        for (const Alternative& each : alternatives_of(*value))
          is_estimator(each.value) ? forget(in, each.value)
                                   : forget_container(unwrapped(each.value));
    for (const Summary::Variable& variable : summary.assigned.variables)
      main.set(variable.name, Value::unknown());
  });
}

/// Runs each function below `code` in frames whose variables are all Unknown.
void explore_functions(Explorer& explorer, const Code& code, const Ref<Frame>& frame) {
  Interpreter& in = explorer.interpreter();
  each_definition(code.body, [&](const Node& definition) {
    const Code& inner = *definition.code;
    std::optional<Guessing> excused;
    const auto excuse_if = [&](const std::unordered_set<const Code*>& codes) {
      if (!excused && codes.contains(&inner))
        excused.emplace(in.guesses, Guess{Guess::Kind::Unexpected, {}});
    };
    excuse_if(in.coverage.excused);
    if (inner.kind == Code::Kind::Function && explorer.needs_run(inner))
      explorer.explore([&] { explorer.run_blind(inner, frame, Value()); });
    // The functions that a test defines may be there in order to fail.
    excuse_if(in.coverage.expecting);
    const Ref<Frame> blank = make<Frame>(inner, frame, frame->module);
    for (Value& slot : blank->slots) slot = Value::unknown();
    explore_functions(explorer, inner, blank);
  });
}

}  // namespace

void run_uncalled(Interpreter& in) {
  World before;
  in.environment.settings.torch_grad = Truth::Unknown;
  const Code& top = in.loaded.main_source->top();
  Explorer explorer(in, count_uncalled(in, top));
  note_work(in, work_note::kUncalled);
  forget_changing_globals(in, top);
  // What has been lost so far is then not followed again for each function.
  run_unknown_code(in, {});
  explore_layers(explorer);
  explore_functions(explorer, top, explorer.top());
  before.swap();
}

}  // namespace tsensor
