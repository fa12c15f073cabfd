#include "cli/repl/relevance.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "analyzer/inspection/source_tree.hpp"
#include "interpreter/syntax/targets.hpp"

namespace tsensor {
namespace {

/// These reach variables without naming them.
constexpr std::string_view kReflection = "globals locals vars eval exec";

bool only_assigns_variables(const SourceFile& entry) {
  return std::ranges::all_of(entry.top().body->children, [](const Node* statement) {
    return statement->kind == NodeKind::Assign &&
           std::ranges::all_of(statement->children.subspan(1), [](const Node* target) {
             return target->kind == NodeKind::Variable;
           });
  });
}

}  // namespace

std::vector<SharedSource> entries_behind(const SharedSource& entry,
                                         const std::vector<SharedSource>& earlier) {
  std::vector<SharedSource> all = earlier;
  all.push_back(entry);
  std::unordered_set<Name> variables;
  std::vector<std::vector<Name>> names(all.size());
  std::unordered_map<Name, std::vector<std::size_t>> users;
  std::vector<std::size_t> pending;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Node& body = *all[i]->top().body;
    for (const Node* statement : body.children) {
      if (statement->kind == NodeKind::Import || statement->kind == NodeKind::ImportFrom) continue;
      for (const Node* variable : bound_variables(*statement)) variables.insert(variable->name);
    }
    visit_nodes(body, [&](const Node& node) {
      if (node.kind != NodeKind::Variable) return;
      names[i].push_back(node.name);
      users[node.name].push_back(i);
    });
    if (std::ranges::any_of(names[i], [](Name name) { return is_among(name.text(), kReflection); }))
      return all;
    if (i + 1 == all.size() || !only_assigns_variables(*all[i])) pending.push_back(i);
  }
  std::vector<bool> is_kept(all.size());
  while (!pending.empty()) {
    const std::size_t next = pending.back();
    pending.pop_back();
    if (is_kept[next]) continue;
    is_kept[next] = true;
    for (const Name name : names[next]) {
      if (variables.erase(name) > 0)
        pending.insert(pending.end(), users[name].begin(), users[name].end());
    }
  }
  std::vector<SharedSource> kept;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (is_kept[i]) kept.push_back(all[i]);
  }
  return kept;
}

}  // namespace tsensor
