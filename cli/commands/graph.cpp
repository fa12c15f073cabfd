#include <fmt/core.h>

#include <algorithm>

#include "analyzer/graph/graph_recorder.hpp"
#include "cli/commands/shared.hpp"
#include "cli/graph/views.hpp"
#include "cli/output/text.hpp"

namespace tsensor {
namespace {

/// The part of `graph` behind a variable or a node.
Graph graph_of(const Graph& graph, const std::string& name) {
  if (const auto variable = graph.variables.find(name); variable != graph.variables.end()) {
    return graph.behind({&variable->second, 1});
  }
  const auto id = static_cast<GraphNodeId>(std::ranges::find(graph.nodes, name, &GraphNode::name) -
                                           graph.nodes.begin());
  if (id < graph.nodes.size()) return graph.behind({&id, 1});
  std::vector<std::string_view> names;
  names.reserve(graph.variables.size());
  for (const auto& variable : graph.variables) names.push_back(variable.first);
  throw UsageError("--of: " + unknown_word("tensor", name, names));
}

int print_graph(const Invocation& invocation) {
  Workspace::Options options = workspace_options(invocation);
  options.overrides.mode = options.overrides.mode.value_or(Mode::Static);
  Workspace workspace(std::move(options));
  GraphRecorder recorder;
  const Report report = check_operand(workspace, invocation, {&recorder});
  write(stderr, render_diagnostics(report, Palette::of(stderr)));
  if (exit_status(report) == kExitCouldNotCheck) return kExitCouldNotCheck;

  const Graph graph = recorder.graph();
  if (graph.is_truncated) {
    write(stderr, fmt::format("note: only the first {} ops were recorded\n", graph.nodes.size()));
  }
  const std::string format = invocation.value("--format").value_or("text");
  const std::optional<std::string> name = invocation.value("--of");
  const bool folds = !invocation.has("--unfold");
  write(stdout, name ? render_graph(graph_of(graph, *name), format, *name, folds)
                     : render_graph(graph, format, "program", folds));
  return exit_status(report);
}

}  // namespace

Command graph_command() {
  return {"graph",
          "FILE",
          "Prints the dataflow graph of the ops",
          evaluation_options({
              {"--format", "FORMAT", "How to print it", {"text", "dot", "hlo"}},
              {"--of", "NAME", "Keeps only what this variable or node depends on"},
              {"--unfold", "", "Prints every turn of a loop and every repeated block"},
              mode_option(),
          }),
          print_graph,
          true};
}

}  // namespace tsensor
