#include "interpreter/syntax/targets.hpp"

#include <algorithm>

namespace tsensor {
namespace {

void add_target(const Node* target, std::vector<const Node*>& targets) {
  if (target == nullptr) return;
  const NodeKind kind = target->kind;
  if (kind != NodeKind::Tuple && kind != NodeKind::List && kind != NodeKind::Starred)
    return targets.push_back(target);
  for (const Node* part : target->children) add_target(part, targets);
}

/// The children of `node` that it assigns to.
std::span<const Node* const> target_children(const Node& node) {
  switch (node.kind) {
    case NodeKind::Assign:
      return node.children.subspan(1);
    case NodeKind::Delete:
    case NodeKind::Skipped:
      return node.children;
    case NodeKind::AugAssign:
    case NodeKind::AnnAssign:
    case NodeKind::For:
    case NodeKind::Walrus:
    case NodeKind::Magic:
    case NodeKind::FunctionDef:
    case NodeKind::ClassDef:
    case NodeKind::Import:
    case NodeKind::ImportFrom:
    case NodeKind::StarPattern:
    case NodeKind::MappingPattern:
      return node.children.first(1);
    case NodeKind::With:
    case NodeKind::Handler:
    case NodeKind::Yield:
    case NodeKind::YieldFrom:
    case NodeKind::CapturePattern:
      return node.children.subspan(1, 1);
    default:
      return {};
  }
}

const Node* source_of(const Node& node) {
  switch (node.kind) {
    case NodeKind::Assign:
    case NodeKind::With:
      return node.children[0];
    case NodeKind::AugAssign:
    case NodeKind::For:
    case NodeKind::Walrus:
      return node.children[1];
    case NodeKind::AnnAssign:
      return node.children[2];
    default:
      return nullptr;
  }
}

void add_assignments(const Node& node, std::vector<Assignment>& assignments) {
  if (const Node* source = source_of(node)) {
    std::vector<const Node*> targets;
    for (const Node* target : target_children(node)) add_target(target, targets);
    for (const Node* target : targets)
      if (target->kind == NodeKind::Variable) assignments.push_back({target, source, &node});
  }
  for (const Node* child : node.children)
    if (child != nullptr) add_assignments(*child, assignments);
}

}  // namespace

bool has_node(const Node* node, const std::function<bool(const Node&)>& is_wanted) {
  return node != nullptr &&
         (is_wanted(*node) || std::ranges::any_of(node->children, [&](const Node* child) {
            return has_node(child, is_wanted);
          }));
}

std::vector<Assignment> assignments_in(const Node& statement) {
  std::vector<Assignment> assignments;
  add_assignments(statement, assignments);
  return assignments;
}

void collect_targets(const Node& statement, std::vector<const Node*>& targets) {
  for (const Node* target : target_children(statement)) add_target(target, targets);
  for (const Node* child : statement.children)
    if (child != nullptr) collect_targets(*child, targets);
}

std::vector<const Node*> bound_variables(const Node& statement) {
  std::vector<const Node*> targets;
  collect_targets(statement, targets);
  std::erase_if(targets, [](const Node* target) { return target->kind != NodeKind::Variable; });
  return targets;
}

}  // namespace tsensor
