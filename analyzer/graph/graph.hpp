#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "analyzer/diagnostic.hpp"

namespace tsensor {

using GraphNodeId = std::size_t;

/// One tensor and the op that gave it. An op with several results has a node for each.
struct GraphNode {
  /// Unique, with its scopes: `layer0/matmul`, `encoder.0.attn/linear_1`.
  std::string name;
  /// A runtime op, or the function that it applies: `exp`, `add`, `reduce_sum`. A tensor that no
  /// op gave is an `input`, and a Python number is a `constant`.
  std::string op;
  std::vector<GraphNodeId> inputs;
  /// The arguments that are not tensors, as Python would write them.
  std::vector<std::string> attributes;
  /// The axes that a transpose, a reduction or a concatenation works on, counted from the front.
  std::vector<std::int64_t> axes;
  TensorSummary tensor;
  std::string file;
  int line = 0;
  /// The variables that have held it.
  std::vector<std::string> variables;
  std::string device;
  /// The nodes that it must be placed with, and those that must run before it.
  std::vector<GraphNodeId> colocated_with;
  std::vector<GraphNodeId> control_inputs;
};

/// The ops of an evaluation, in the order they ran.
struct Graph {
  std::vector<GraphNode> nodes;
  /// The node that each variable held last.
  std::map<std::string, GraphNodeId, std::less<>> variables;
  /// Whether ops were left out because there were too many.
  bool is_truncated = false;

  /// Numbers the names that are used more than once.
  void make_names_unique();
  /// The part that the tensors `results` depend on.
  Graph behind(std::span<const GraphNodeId> results) const;
};

}  // namespace tsensor
