#include "cli/graph/views.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "analyzer/graph/folding.hpp"
#include "cli/output/dot.hpp"
#include "cli/strings.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kMostResultsNamed = 3;

std::string names_of(const Graph& graph, const std::vector<GraphNodeId>& nodes) {
  std::vector<std::string> names;
  names.reserve(nodes.size());
  for (const GraphNodeId id : nodes) names.push_back(graph.nodes[id].name);
  return joined(names, ", ");
}

std::string shown_type(const GraphNode& node) {
  const DType dtype = node.tensor.dtype;
  return node.tensor.shape_text() +
         (dtype == DType::Unknown ? "" : " " + std::string(name_of(dtype)));
}

/// Says what a stretch repeats, and which of its nodes the lines after it read.
std::string line_for(const Graph& graph, const Repeat& repeat,
                     const std::vector<GraphNodeId>& originals, const std::vector<bool>& is_read) {
  const std::size_t length = std::min(repeat.period(), repeat.length);
  const std::string& first = graph.nodes[originals[repeat.source]].name;
  std::string line = fmt::format(
      "... {} again", length == 1 ? first : fmt::format("the {} ops from {} on", length, first));
  if (repeat.length > length) line += fmt::format(", {} times", repeat.length / length);
  std::vector<GraphNodeId> results;
  for (GraphNodeId id = repeat.begin; id < repeat.begin + repeat.length; ++id) {
    if (is_read[id] || id + 1 == graph.nodes.size()) results.push_back(id);
  }
  if (results.empty()) return line;
  const std::size_t others = results.size() - std::min(results.size(), kMostResultsNamed);
  results.erase(results.begin(), results.begin() + static_cast<std::ptrdiff_t>(others));
  return line + ", giving " + names_of(graph, results) +
         (others > 0 ? fmt::format(" and {} more", others) : "");
}

std::string render_text(const Graph& graph, const std::vector<Repeat>& repeats) {
  const std::vector<GraphNodeId> originals = originals_of(repeats, graph.nodes.size());
  std::vector<bool> is_read(graph.nodes.size());
  for (GraphNodeId id = 0; id < graph.nodes.size(); ++id) {
    for (const GraphNodeId input : graph.nodes[id].inputs)
      is_read[input] = is_read[input] || originals[id] == id;
  }
  std::string out;
  auto repeat = repeats.begin();
  for (GraphNodeId id = 0; id < graph.nodes.size(); ++id) {
    if (repeat != repeats.end() && repeat->begin == id)
      out += printable(line_for(graph, *repeat++, originals, is_read)) + '\n';
    if (originals[id] != id) continue;
    const GraphNode& node = graph.nodes[id];
    std::vector<std::string> arguments = node.attributes;
    if (!node.inputs.empty()) arguments.insert(arguments.begin(), names_of(graph, node.inputs));
    std::string line = fmt::format("{} = {}({}) : {}", node.name, node.op, joined(arguments, ", "),
                                   shown_type(node));
    if (!node.device.empty()) line += " on " + node.device;
    if (!node.colocated_with.empty()) line += " with " + names_of(graph, node.colocated_with);
    if (!node.control_inputs.empty()) line += " after " + names_of(graph, node.control_inputs);
    line += fmt::format("  # {}:{}", node.file.substr(node.file.rfind('/') + 1), node.line);
    if (!node.variables.empty()) line += " " + joined(node.variables, ", ");
    out += printable(line) + '\n';
  }
  return out;
}

/// A node has the edges of all that it stands for. One that leads back feeds the next turn.
std::string dot_edges(const Graph& graph, const std::vector<GraphNodeId>& originals) {
  std::string out;
  std::set<std::pair<GraphNodeId, GraphNodeId>> drawn;
  for (GraphNodeId id = 0; id < graph.nodes.size(); ++id) {
    const auto add = [&](GraphNodeId input, std::string_view style) {
      const GraphNodeId from = originals[input];
      const GraphNodeId to = originals[id];
      if (!drawn.emplace(from, to).second && (to != id || from != input)) return;
      out += fmt::format("  n{} -> n{}{};\n", from, to,
                         from >= to ? " [style=dotted, constraint=false]" : style);
    };
    for (const GraphNodeId input : graph.nodes[id].inputs) add(input, "");
    for (const GraphNodeId input : graph.nodes[id].control_inputs) add(input, " [style=dashed]");
  }
  return out;
}

std::string render_dot(const Graph& graph, std::string_view name,
                       const std::vector<Repeat>& repeats) {
  const std::vector<GraphNodeId> originals = originals_of(repeats, graph.nodes.size());
  std::vector<std::size_t> copies(graph.nodes.size());
  for (const GraphNodeId original : originals) ++copies[original];
  std::string out = fmt::format("digraph {} {{\n  node [shape=box, fontname=\"monospace\"];\n",
                                dot_label({std::string(name)}));
  for (GraphNodeId id = 0; id < graph.nodes.size(); ++id) {
    if (originals[id] != id) continue;
    const GraphNode& node = graph.nodes[id];
    const std::string title =
        copies[id] > 1 ? fmt::format("{} ×{}", node.name, copies[id]) : node.name;
    const std::string call = node.attributes.empty()
                                 ? ""
                                 : fmt::format("{}({})", node.op, joined(node.attributes, ", "));
    const std::string place =
        fmt::format("line {}{}{}", node.line, node.device.empty() ? "" : " on ", node.device);
    const std::string group =
        node.colocated_with.empty() ? "" : "with " + names_of(graph, node.colocated_with);
    out += fmt::format(
        "  n{} [label={}{}{}];\n", id,
        dot_label({title, call, shown_type(node), joined(node.variables, ", "), place, group}),
        node.inputs.empty() ? ", style=rounded" : "", copies[id] > 1 ? ", peripheries=2" : "");
  }
  return out + dot_edges(graph, originals) + "}\n";
}

}  // namespace

std::string render_graph(const Graph& graph, std::string_view format, std::string_view name,
                         bool folds) {
  if (format == "hlo") return render_hlo(graph, name);
  const std::vector<Repeat> repeats = folds ? repeats_in(graph) : std::vector<Repeat>();
  return format == "dot" ? render_dot(graph, name, repeats) : render_text(graph, repeats);
}

}  // namespace tsensor
