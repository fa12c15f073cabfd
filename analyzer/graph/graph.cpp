#include "analyzer/graph/graph.hpp"

#include <fmt/core.h>

#include <unordered_map>

namespace tsensor {

void Graph::make_names_unique() {
  std::unordered_map<std::string, int> uses;
  for (GraphNode& node : nodes) {
    while (const int earlier = uses[node.name]++) node.name += fmt::format("_{}", earlier);
  }
}

Graph Graph::behind(std::span<const GraphNodeId> results) const {
  std::map<GraphNodeId, GraphNodeId> kept;
  std::vector<GraphNodeId> pending(results.begin(), results.end());
  while (!pending.empty()) {
    const GraphNodeId id = pending.back();
    pending.pop_back();
    if (!kept.emplace(id, 0).second) continue;
    const GraphNode& node = nodes[id];
    for (const auto* edges : {&node.inputs, &node.control_inputs, &node.colocated_with}) {
      pending.insert(pending.end(), edges->begin(), edges->end());
    }
  }
  Graph part{.is_truncated = is_truncated};
  for (auto& [old_id, new_id] : kept) {
    new_id = part.nodes.size();
    GraphNode& node = part.nodes.emplace_back(nodes[old_id]);
    for (auto* edges : {&node.inputs, &node.control_inputs, &node.colocated_with}) {
      for (GraphNodeId& edge : *edges) edge = kept[edge];
    }
  }
  for (const auto& [name, id] : variables) {
    if (const auto found = kept.find(id); found != kept.end()) part.variables[name] = found->second;
  }
  return part;
}

}  // namespace tsensor
