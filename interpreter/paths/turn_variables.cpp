#include "interpreter/paths/turn_variables.hpp"

#include <algorithm>

#include "interpreter/python/execution.hpp"
#include "interpreter/syntax/targets.hpp"

namespace tsensor {
namespace {

using NameSet = FlatSet<Name>;

/// Finds the names that a piece of code may read before it has set them.
class EarlyReads {
 public:
  void follow(const Node* node, NameSet& set) {
    if (node == nullptr) return;
    const auto children = node->children;
    switch (node->kind) {
      case NodeKind::Variable:
        if (!set.contains(node->name)) names.insert(node->name);
        return;
      case NodeKind::Block:
        for (const Node* statement : children) follow(statement, set);
        return;
      case NodeKind::Assign:
        follow(children[0], set);
        for (const Node* target : children.subspan(1)) bind(*target, set);
        return;
      case NodeKind::If: {
        follow(children[0], set);
        NameSet first = set, second = set;
        follow(children[1], first);
        follow(children[2], second);
        for (const Name name : first)
          if (second.contains(name)) set.insert(name);
        return;
      }
      case NodeKind::For:
        follow(children[1], set);
        follow_turn(*node, set);
        return follow_apart(children[3], set);
      default:
        if (node->code != nullptr)
          for (const Summary::Variable& used : summary_of(*node->code).used)
            if (!set.contains(used.name)) names.insert(used.name);
        for (const Node* child : children) follow_apart(child, set);
    }
  }

  void follow_turn(const Node& loop, NameSet set) {
    const bool is_for = loop.kind == NodeKind::For;
    is_for ? bind(loop[0], set) : follow(&loop[0], set);
    follow(&loop[is_for ? 2 : 1], set);
  }

  NameSet names;

 private:
  /// For a part that may not run, or not to its end.
  void follow_apart(const Node* node, NameSet& set) {
    if (node == nullptr || node->kind < NodeKind::Block) return follow(node, set);
    NameSet own = set;
    follow(node, own);
  }

  void bind(const Node& target, NameSet& set) {
    if (target.kind == NodeKind::Variable) {
      set.insert(target.name);
    } else if (target.kind == NodeKind::Tuple || target.kind == NodeKind::List) {
      for (const Node* part : target.children) bind(*part, set);
    } else {
      follow(&target, set);
    }
  }
};

/// What `code` may read at any time, through the functions that it defines. Empty if it can read
/// variables without naming them.
std::optional<NameSet> captured_names(const Code& code) {
  constexpr std::string_view kLookers[] = {"locals", "globals", "vars", "eval", "exec"};
  const auto is_looker = [&](Name name) { return std::ranges::count(kLookers, name.text()) > 0; };
  NameSet names;
  const bool looks = has_node(code.body, [&](const Node& node) {
    const bool runs_at_once =
        node.kind >= NodeKind::ListComprehension && node.kind <= NodeKind::DictComprehension &&
        !has_node(node.code->body, [](const Node& inner) { return inner.code != nullptr; });
    if (node.code == nullptr) return node.kind == NodeKind::Variable && is_looker(node.name);
    const std::vector<Summary::Variable>& used = summary_of(*node.code).used;
    if (!runs_at_once)
      for (const Summary::Variable& each : used) names.insert(each.name);
    return std::ranges::any_of(used, is_looker, &Summary::Variable::name);
  });
  return looks ? std::nullopt : std::optional(std::move(names));
}

const std::vector<const Node*>& turn_variables(Activation& act, const Node& loop) {
  Interpreter& in = act.in;
  const auto [entry, is_new] = in.syntax_facts.turn_variables.try_emplace(&loop);
  std::vector<const Node*>& variables = entry->second;
  const Code& code = act.frame->code;
  // Other modules can read an imported one's variables.
  const bool is_main = &code == &in.loaded.main_source->top();
  if (!is_new || (code.kind == Code::Kind::Module && !is_main) || code.kind == Code::Kind::Class)
    return variables;
  const auto [captured, is_first] = in.syntax_facts.captured_names.try_emplace(&code);
  if (is_first) captured->second = captured_names(code);
  if (!captured->second) return variables;
  EarlyReads reads;
  reads.follow_turn(loop, {});
  for (const Node* variable : bound_variables(loop)) {
    const bool is_own =
        is_main || (variable->binding.slot != Binding::kGlobal && variable->binding.depth == 0);
    if (is_own && !captured->second->contains(variable->name) &&
        reads.names.insert(variable->name).second)
      variables.push_back(variable);
  }
  return variables;
}

}  // namespace

TurnValues::TurnValues(Activation& act, const Node& loop) : frame_(*act.frame) {
  if (loop.kind != NodeKind::For && loop.kind != NodeKind::While) return;
  for (const Node* variable : turn_variables(act, loop))
    // Joining an object may change it, and other variables may lead to it.
    if (Value value = peek_variable(frame_, *variable); !is_reference(value))
      held_.push_back({variable, std::move(value), {}, is_optional(*variable)});
}

bool TurnValues::is_optional(const Node& variable) const {
  const Namespace::Entry* entry = frame_.module->attributes.entry(variable.name);
  return variable.binding.slot == Binding::kGlobal &&
         (entry == nullptr || entry->is_optional || !entry->value.is_bound());
}

void TurnValues::store(const Held& held, Value value) {
  if (held.variable->binding.slot != Binding::kGlobal) {
    frame_.will_write();
    frame_.slots[held.variable->binding.slot] = std::move(value);
  } else {
    frame_.module->will_write();
    frame_.module->attributes.set(held.variable->name, std::move(value), held.is_optional);
  }
}

void TurnValues::take_out() {
  std::erase_if(held_, [&](Held& held) {
    held.after = peek_variable(frame_, *held.variable);
    return !held.after.is_bound() || held.after.identical(held.before) ||
           (held.before.is_bound() && is_reference(held.after));
  });
  for (const Held& held : held_) store(held, held.before);
}

void TurnValues::put_back(Joiner& joiner) {
  for (const Held& held : held_) store(held, joiner.join(held.after, held.before));
}

}  // namespace tsensor
