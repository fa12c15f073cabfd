#include "analyzer/live/compiled_functions.hpp"

#include <algorithm>

#include "analyzer/inspection/source_tree.hpp"

namespace tsensor {
namespace {

const Node* compiled_definition(const SourceFile& file, std::string_view name, int line) {
  const Node* found = nullptr;
  int lambdas = 0;
  visit_nodes(*file.top().body, [&](const Node& node) {
    if (node.kind == NodeKind::Lambda && node.code->name.text() == name) {
      if (Place{&file, &node}.line() == line) found = ++lambdas == 1 ? &node : nullptr;
    } else if (node.kind == NodeKind::FunctionDef && node.code->name.text() == name) {
      // Python counts from the first decorator.
      const bool follows = file.position_of(node.code->header.begin).line >= line;
      if (follows && (found == nullptr || node.span.begin < found->span.begin)) found = &node;
    }
  });
  return found;
}

}  // namespace

Ref<Function> compiled_function(const SourceFile& file, std::string_view name, int line,
                                const Ref<Module>& globals) {
  const Node* definition = compiled_definition(file, name, line);
  if (definition == nullptr) return nullptr;
  Ref<Frame> scope = make<Frame>(file.top(), nullptr, globals);
  const NodePath path = path_to({&file, definition});
  for (std::size_t i = 0; i + 1 < path.size(); ++i) {
    const Code* code = path[i]->code;
    if (code == nullptr || code->body != path[i + 1]) continue;
    scope = make<Frame>(*code, scope, globals);
    std::ranges::generate(scope->slots, [] { return Value::unknown(); });
  }
  return make<Function>(*definition->code, scope);
}

void set_free_variable(Function& function, Name name, const Value& value) {
  for (Frame* scope = function.parent.get(); scope != nullptr; scope = scope->parent.get()) {
    const std::vector<Name>& slots = scope->code.slots;
    if (scope->code.kind == Code::Kind::Class) {
      if (name.text() != "__class__") continue;
      scope->defined_class = value.as<Class>();
      return;
    }
    if (const auto slot = std::ranges::find(slots, name); slot != slots.end()) {
      scope->slots[slot - slots.begin()] = value;
      return;
    }
  }
}

}  // namespace tsensor
