#include "analyzer/graph/folding.hpp"

#include <fmt/core.h>

namespace tsensor {
namespace {

/// A shorter stretch takes no more room than saying that it repeats.
constexpr std::size_t kShortestLoop = 4;
constexpr std::size_t kShortestReuse = 8;

}  // namespace

std::vector<Repeat> repeats_in(const Graph& graph) {
  Kinds kinds;
  std::vector<std::size_t> node_kinds;
  node_kinds.reserve(graph.nodes.size());
  for (const GraphNode& node : graph.nodes) {
    std::string text =
        fmt::format("{}|{}|{}|{}|{}|{}|{}|{}", node.op, without_numbers(node.name), node.file,
                    node.line, node.inputs.size(), node.tensor.shape_text(),
                    static_cast<int>(node.tensor.dtype), node.device);
    for (const std::int64_t axis : node.axes) text += fmt::format(" {}", axis);
    for (const std::string& attribute : node.attributes) text += "|" + without_numbers(attribute);
    node_kinds.push_back(kinds.of(std::move(text)));
  }
  return find_repeats(node_kinds, kShortestLoop, kShortestReuse);
}

}  // namespace tsensor
