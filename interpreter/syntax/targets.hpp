#pragma once

#include <functional>
#include <vector>

#include "interpreter/syntax/tree.hpp"

namespace tsensor {

/// The Variable nodes that a statement may bind, not counting those of nested scopes.
std::vector<const Node*> bound_variables(const Node& statement);
/// The targets that a statement assigns to, with tuples taken apart.
void collect_targets(const Node& statement, std::vector<const Node*>& targets);

/// Whether `node` or any below it, not counting nested scopes, is wanted.
bool has_node(const Node* node, const std::function<bool(const Node&)>& is_wanted);

/// Whether the condition of a `while` is a true constant.
inline bool never_ends(const Node& loop) {
  return (loop[0].kind == NodeKind::Bool || loop[0].kind == NodeKind::Int) && loop[0].integer != 0;
}

/// A variable that is given all or part of what `source` evaluates to.
struct Assignment {
  const Node* variable = nullptr;
  const Node* source = nullptr;
  const Node* statement = nullptr;
};
/// Those of a statement, not counting nested scopes.
std::vector<Assignment> assignments_in(const Node& statement);

}  // namespace tsensor
