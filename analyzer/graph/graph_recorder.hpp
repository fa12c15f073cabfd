#pragma once

#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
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
  void on_value(Place place, const Value& value) override;
  void on_layer_entered(Place place, const LayerCall& call) override;
  void on_layer_left(const Value& result) override;
  void on_finish(Evaluator& evaluator, Report& report) override;

  const Graph& graph() const { return graph_; }

 protected:
  /// The nodes of the tensors in `value`.
  std::vector<GraphNodeId> nodes_of(Place place, const Value& value);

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
  std::string unique_name(const std::string& name);

  Graph graph_;
  TensorMap<GraphNodeId> producers_;
  std::unordered_map<std::string, int> name_counts_;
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
