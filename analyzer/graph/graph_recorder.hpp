#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analyzer/driver.hpp"
#include "analyzer/graph/graph.hpp"
#include "analyzer/inspection/layers.hpp"
#include "analyzer/inspection/tensor_map.hpp"

namespace tsensor {

/// Builds the dataflow graph of an evaluation from the runtime ops that it runs.
class GraphRecorder : public Inspector {
 public:
  bool wants_traces() const override { return true; }
  void on_start(const SharedSource& file) override;
  void on_primitive(const Primitive& primitive) override;
  void on_operation(const Operation& operation) override;
  void on_value(Place place, const Value& value) override;
  void on_layer_entered(Place place, const LayerCall& call) override;
  void on_layer_left(const Value& result) override;
  void on_finish(Evaluator& evaluator, Report& report) override;

  Graph graph() const;

 protected:
  /// The part of the graph behind the tensors in `value`.
  Graph graph_behind(Place place, const Value& value);

 private:
  /// A `name_scope`, `device`, `colocate_with` or `control_dependencies` block.
  struct Scope {
    std::string kind;
    std::string text;
    std::vector<GraphNodeId> nodes;
    /// Whether it was given None, alone or first, which sets the blocks of its kind around it
    /// aside.
    bool resets = false;
  };

  void enter_scope(const Primitive& primitive);
  void read_argument(Place place, const Datum& argument, bool is_operand, GraphNode& node);
  GraphNodeId node_of(Place place, const std::shared_ptr<const Tensor>& tensor);
  GraphNodeId add(Place place, GraphNode node, const Tensor& tensor);
  /// Puts a copy of `fused` for each tensor in `result` in place of those from `first` on, if they
  /// only spell out how the library is modelled.
  void fuse(Place place, GraphNodeId first, GraphNode fused, const Values& operands,
            const Value& result);
  void hide_behind(GraphNodeId id);

  Graph graph_;
  TensorMap<GraphNodeId> producers_;
  /// The nodes that are shown only if another depends on them.
  std::vector<bool> is_hidden_;
  /// The first node since the user's source last gave a value.
  GraphNodeId first_of_call_ = 0;
  /// For each layer under way its first node, unless it has called a layer or the user's code.
  std::vector<std::optional<GraphNodeId>> first_of_layer_;
  LayerStack layers_;
  std::vector<Scope> scopes_;
};

/// Hands on the graph behind each operand of each `assert_equal`, before they are compared.
class AssertionGraphs final : public GraphRecorder {
 public:
  using Listener = std::function<void(Place operand, const Graph& graph)>;

  AssertionGraphs(const SourceFile& file, Listener listener);
  void on_value(Place place, const Value& value) override;

 private:
  std::vector<const Node*> operands_;
  Listener listener_;
};

}  // namespace tsensor
