#include "cli/graph/views.hpp"

#include <fmt/core.h>

#include "cli/output/dot.hpp"
#include "cli/strings.hpp"

namespace tsensor {
namespace {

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

std::string render_text(const Graph& graph) {
  std::string out;
  for (const GraphNode& node : graph.nodes) {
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

std::string render_dot(const Graph& graph, std::string_view name) {
  std::string out = fmt::format("digraph {} {{\n  node [shape=box, fontname=\"monospace\"];\n",
                                dot_label({std::string(name)}));
  for (GraphNodeId id = 0; id < graph.nodes.size(); ++id) {
    const GraphNode& node = graph.nodes[id];
    const std::string call = node.attributes.empty()
                                 ? ""
                                 : fmt::format("{}({})", node.op, joined(node.attributes, ", "));
    const std::string place =
        fmt::format("line {}{}{}", node.line, node.device.empty() ? "" : " on ", node.device);
    const std::string group =
        node.colocated_with.empty() ? "" : "with " + names_of(graph, node.colocated_with);
    out += fmt::format(
        "  n{} [label={}{}];\n", id,
        dot_label({node.name, call, shown_type(node), joined(node.variables, ", "), place, group}),
        node.inputs.empty() ? ", style=rounded" : "");
    for (const GraphNodeId input : node.inputs) out += fmt::format("  n{} -> n{};\n", input, id);
    for (const GraphNodeId input : node.control_inputs) {
      out += fmt::format("  n{} -> n{} [style=dashed];\n", input, id);
    }
  }
  return out + "}\n";
}

}  // namespace

std::string render_graph(const Graph& graph, std::string_view format, std::string_view name) {
  if (format == "hlo") return render_hlo(graph, name);
  return format == "dot" ? render_dot(graph, name) : render_text(graph);
}

}  // namespace tsensor
