#include "analyzer/graph/graph_recorder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analyzer/inspection/operation_view.hpp"
#include "analyzer/inspection/source_tree.hpp"

namespace tsensor {
namespace {

using Kind = Datum::Kind;

constexpr std::size_t kMostNodes = 100'000;
constexpr std::size_t kMostItemsWritten = 8;

/// Ops whose first argument names the function that they apply.
constexpr std::string_view kFamilies = "unary binary reduce cumulative random";
/// Ops whose arguments, Python numbers included, are all operands.
constexpr std::string_view kElementwise = "unary binary where";
constexpr std::string_view kTransposes = "permute reverse_axes swap_axes";
/// Ops that give a tensor again, in another wrapping, if they keep its shape and dtype.
constexpr std::string_view kPassers =
    "asarray cast contiguous loosen_strides ordered_like literal to_device";

std::string written(const Datum& datum) {
  switch (datum.kind) {
    case Kind::None:
      return "None";
    case Kind::Ellipsis:
      return "...";
    case Kind::Bool:
      return datum.integer.is(0) ? "False" : datum.integer.is(1) ? "True" : "?";
    case Kind::Int:
      return datum.integer.to_string();
    case Kind::Float:
      return fmt::format("{}", datum.number.real());
    case Kind::Complex:
      return fmt::format("{}{:+}j", datum.number.real(), datum.number.imag());
    case Kind::Text:
      return "'" + datum.text + "'";
    case Kind::DType:
      return std::string(name_of(datum.dtype));
    case Kind::Tensor:
      return "_";
    case Kind::Slice: {
      const auto part = [&](int i) {
        return datum.items[i].is(Kind::None) ? "" : written(datum.items[i]);
      };
      return part(0) + ":" + part(1) + (part(2).empty() ? "" : ":" + part(2));
    }
    case Kind::List:
    case Kind::Tuple: {
      std::string text;
      for (std::size_t i = 0; i < std::min(datum.items.size(), kMostItemsWritten); ++i) {
        text += (i == 0 ? "" : ", ") + written(datum.items[i]);
      }
      return "[" + text + (datum.items.size() > kMostItemsWritten ? ", ...]" : "]");
    }
    default:
      return "?";
  }
}

std::optional<Tensor> scalar_for(const Datum& datum) {
  const DType dtype = datum.is(Kind::Bool)                                    ? DType::Bool
                      : datum.is(Kind::Int)                                   ? DType::Int64
                      : datum.is(Kind::Float) || datum.is(Kind::UnknownFloat) ? DType::Float64
                      : datum.is(Kind::Complex)                               ? DType::Complex128
                                                                              : DType::Unknown;
  return dtype == DType::Unknown ? std::nullopt : std::optional(Tensor{.dtype = dtype});
}

std::vector<std::int64_t> axes_in(const Datum& datum, int rank) {
  std::vector<std::int64_t> axes;
  for (int axis = 0; datum.is(Kind::None) && axis < rank; ++axis) axes.push_back(axis);
  for (const Datum& item : datum.is_sequence() ? std::span(datum.items) : std::span(&datum, 1)) {
    const std::optional<std::int64_t> axis =
        item.is(Kind::Int) ? item.integer.known() : std::nullopt;
    if (axis) axes.push_back(*axis < 0 ? *axis + rank : *axis);
  }
  return axes;
}

/// See `GraphNode::axes`. `arguments` start with the op's first tensor.
std::vector<std::int64_t> axes_of(std::string_view op, std::span<const Datum> arguments, int rank) {
  const Datum none;
  const Datum& second = arguments.size() > 1 ? arguments[1] : none;
  if (is_among(op, "permute reduce concat")) return axes_in(second, rank);
  std::vector<std::int64_t> axes =
      is_among(op, kTransposes) ? axes_in(none, rank) : std::vector<std::int64_t>();
  if (op == "reverse_axes") std::ranges::reverse(axes);
  if (op == "swap_axes") {
    const auto pair = axes_in(Datum::tuple({second, arguments.back()}), rank);
    if (pair.size() == 2 && rank > 1) std::swap(axes[pair[0]], axes[pair[1]]);
  }
  return axes;
}

std::string op_name(const Primitive& primitive) {
  const std::string_view name = primitive.name;

  if (is_among(name, kFamilies)) {
    const std::string& function = primitive.arguments.front().text;
    return is_among(name, "unary binary") ? function : fmt::format("{}_{}", name, function);
  }
  return std::string(is_among(name, kTransposes) ? "transpose" : name);
}

/// The arguments of a call that hold no tensor: as numbers where they are, otherwise as written.
std::vector<std::string> arguments_of(const Operation& operation) {
  std::vector<std::string> arguments;
  for (const Node* argument : operation.place.node->children.subspan(1)) {
    const bool is_keyword = argument->kind == NodeKind::Keyword;
    const Node* node = is_keyword ? argument->children[0] : argument;
    const auto operand = std::ranges::find(operation.operands, node, &Operand::node);
    if (operand == operation.operands.end() || !tensors_in(operand->value).empty()) continue;
    const std::string text = operand->value.is(Value::Tag::Int)
                                 ? operand->value.size().to_string()
                                 : quoted_source({operation.place.file, node});
    arguments.push_back(is_keyword ? fmt::format("{}={}", argument->name.text(), text) : text);
  }
  return arguments;
}

std::string_view name_of(Device device) {
  switch (device) {
    case Device::Cpu:
      return "cpu";
    case Device::Cuda:
      return "cuda";
    case Device::Meta:
      return "meta";
    default:
      return "";
  }
}

}  // namespace

void GraphRecorder::on_start(const SharedSource& /*file*/) { *this = {}; }

void GraphRecorder::on_primitive(const Primitive& primitive) {
  if (primitive.name == "enter_scope") return enter_scope(primitive);
  if (primitive.name == "leave_scope" && !scopes_.empty()) return scopes_.pop_back();
  if (graph_.nodes.size() >= kMostNodes) graph_.is_truncated = true;
  if (graph_.is_truncated) return;

  const std::span<const Datum> arguments =
      primitive.arguments.subspan(is_among(primitive.name, kFamilies) ? 1 : 0);
  const auto inputs = tensors_in(arguments);
  auto results = tensors_in({&primitive.result, 1});
  const bool writes = is_among(primitive.name, "store write_back") && !inputs.empty();
  if (writes) results = {inputs.front()};
  if (results.empty()) return;

  const Tensor& result = *results.front();
  const bool passes_on = is_among(primitive.name, kPassers) && arguments.front().is(Kind::Tensor) &&
                         inputs.front()->dtype == result.dtype &&
                         inputs.front()->device == result.device;
  if (passes_on || primitive.name == "write_back") {
    const auto& source = passes_on ? inputs.front() : inputs.back();
    if (is_same_shape(source->shape, result.shape) && source->dtype == result.dtype) {
      return producers_.set(results.front(), node_of(primitive.place, source));
    }
  }

  GraphNode node{.op = op_name(primitive)};
  for (const Datum& argument : arguments) {
    read_argument(primitive.place, argument, is_among(primitive.name, kElementwise), node);
  }
  while (!node.attributes.empty() && node.attributes.back() == "None") node.attributes.pop_back();
  if (!inputs.empty() && !inputs.front()->shape.is_open()) {
    node.axes = axes_of(primitive.name, arguments, inputs.front()->shape.listed());
  }
  if (node.op == "transpose") {
    std::vector<Datum> order;
    for (const std::int64_t axis : node.axes) order.emplace_back(Size(axis));
    node.attributes = {written(Datum::list(std::move(order)))};
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    GraphNode output = node;
    if (results.size() > 1) output.attributes.push_back(fmt::format("output={}", i));
    producers_.set(results[i], add(primitive.place, std::move(output), *results[i]));
  }
}

void GraphRecorder::read_argument(Place place, const Datum& argument, bool is_operand,
                                  GraphNode& node) {
  if (const std::optional<Tensor> scalar = is_operand ? scalar_for(argument) : std::nullopt) {
    node.inputs.push_back(
        add(place, {.op = "constant", .attributes = {written(argument)}}, *scalar));
    return;
  }
  const auto tensors = tensors_in({&argument, 1});
  for (const auto& tensor : tensors) node.inputs.push_back(node_of(place, tensor));
  const bool is_all_tensors = !tensors.empty() && tensors.size() >= argument.items.size();
  if (!is_all_tensors) node.attributes.push_back(written(argument));
}

void GraphRecorder::enter_scope(const Primitive& primitive) {
  const Datum& detail = primitive.arguments[1];
  const bool resets = (detail.items.empty() ? detail : detail.items.front()).is(Kind::None);
  Scope scope{primitive.arguments[0].text, detail.text, {}, resets};
  const auto tensors = tensors_in({&detail, 1});
  for (const auto& tensor : tensors) scope.nodes.push_back(node_of(primitive.place, tensor));
  scopes_.push_back(std::move(scope));
}

GraphNodeId GraphRecorder::node_of(Place place, const std::shared_ptr<const Tensor>& tensor) {
  if (const GraphNodeId* known = producers_.find(tensor.get())) return *known;
  const GraphNodeId id = add(place, {.op = "input"}, *tensor);
  producers_.set(tensor, id);
  return id;
}

Graph GraphRecorder::graph_behind(Place place, const Value& value) {
  std::vector<GraphNodeId> nodes;
  for (const auto& tensor : tensors_in(value)) nodes.push_back(node_of(place, tensor));
  Graph graph = graph_.behind(nodes);
  graph.make_names_unique();
  return graph;
}

GraphNodeId GraphRecorder::add(Place place, GraphNode node, const Tensor& tensor) {
  node.tensor = TensorSummary::of(tensor);
  node.file = place.file->path();
  node.line = place.line();
  node.device = name_of(tensor.device);
  std::string prefix;
  for (const Scope& scope : scopes_) {
    if (scope.kind == "name") {
      prefix = scope.text.empty() ? "" : fmt::format("{}{}/", prefix, scope.text);
    } else if (scope.kind == "device") {
      node.device = scope.text.empty() ? name_of(tensor.device) : scope.text;
    } else {
      auto& edges = scope.kind == "control" ? node.control_inputs : node.colocated_with;
      if (scope.resets) edges.clear();
      edges.insert(edges.end(), scope.nodes.begin(), scope.nodes.end());
    }
  }
  if (!node.colocated_with.empty()) node.device = graph_.nodes[node.colocated_with.back()].device;
  if (!layers_.entries().empty()) prefix += layers_.entries().back().path + "/";
  node.name = prefix + node.op;
  is_hidden_.push_back(false);
  graph_.nodes.push_back(std::move(node));
  return graph_.nodes.size() - 1;
}

void GraphRecorder::hide_behind(GraphNodeId id) {
  for (std::vector<GraphNodeId> pending{id}; !pending.empty();) {
    const GraphNode& node = graph_.nodes[pending.back()];
    const bool stays =
        is_hidden_[pending.back()] || !node.variables.empty() || node.op == "parameter";
    if (!stays) is_hidden_[pending.back()] = true;
    pending.pop_back();
    if (!stays) pending.insert(pending.end(), node.inputs.begin(), node.inputs.end());
  }
}

void GraphRecorder::fuse(Place place, GraphNodeId first, GraphNode fused, const Values& operands,
                         const Value& result) {
  const auto results = tensors_in(result);
  const GraphNodeId end = graph_.nodes.size();
  auto next = fused.inputs.begin();
  for (const auto& tensor : tensors_in(Value::tuple(operands))) {
    const GraphNodeId* id = producers_.find(tensor.get());
    if (id != nullptr && (*id < first || graph_.nodes[*id].op == "input")) {
      next = fused.inputs.insert(next, *id) + 1;
    }
  }
  std::size_t steps = 0;
  bool is_opaque = false;
  for (GraphNodeId id = first; id < end; ++id) {
    const GraphNode& node = graph_.nodes[id];
    if (is_among(node.op, "input constant")) continue;
    ++steps;
    is_opaque =
        is_opaque || is_among(node.op, "shaped asarray full") || node.op.starts_with("random");
    for (const GraphNodeId input : node.inputs) {
      // A tensor that first appears within the call is one that two of its paths were joined in.
      if (input < first && std::ranges::count(fused.inputs, input) == 0)
        fused.inputs.push_back(input);
    }
  }
  if (graph_.is_truncated || results.empty()) return;
  if (steps <= results.size() && !is_opaque) {
    // The call's own arguments say more than the runtime's, which have no names.
    const bool is_spelled =
        steps == 1 && end - first == 1 &&
        (!fused.attributes.empty() || graph_.nodes.back().op.starts_with("reduce"));
    if (is_spelled && !is_among(graph_.nodes.back().op, "transpose constant"))
      graph_.nodes.back().attributes = std::move(fused.attributes);
    return;
  }
  std::fill(is_hidden_.begin() + static_cast<std::ptrdiff_t>(first), is_hidden_.end(), true);
  for (std::size_t i = 0; i < results.size(); ++i) {
    const GraphNodeId* producer = producers_.find(results[i].get());
    if (producer != nullptr && *producer < first) continue;
    GraphNode output = fused;
    if (results.size() > 1) output.attributes.push_back(fmt::format("output={}", i));
    producers_.set(results[i], add(place, std::move(output), *results[i]));
  }
}

void GraphRecorder::on_operation(const Operation& operation) {
  const std::string_view name = library_name(operation);
  if (operation.callee.as<Class>() != nullptr && tensors_in(operation.result).empty()) {
    // What a layer or an optimiser sets up for itself.
    std::fill(is_hidden_.begin() + static_cast<std::ptrdiff_t>(first_of_call_), is_hidden_.end(),
              true);
  } else if (!name.empty() && !is_layer(operation.callee)) {
    Values operands;
    for (const Operand& operand : operation.operands) operands.push_back(operand.value);
    fuse(operation.place, first_of_call_,
         {.op = std::string(name), .attributes = arguments_of(operation)}, operands,
         operation.result);
  }
}

Graph GraphRecorder::graph() const {
  std::vector<GraphNodeId> shown;
  for (GraphNodeId id = 0; id < graph_.nodes.size(); ++id) {
    if (!is_hidden_[id] || !graph_.nodes[id].variables.empty()) shown.push_back(id);
  }
  Graph graph = graph_.behind(shown);
  graph.make_names_unique();
  return graph;
}

void GraphRecorder::on_value(Place place, const Value& value) {
  first_of_call_ = graph_.nodes.size();
  if (!first_of_layer_.empty()) first_of_layer_.back().reset();
  const auto* object = value.as<TensorObject>();
  if (object == nullptr || place.node->kind != NodeKind::Variable || graph_.is_truncated) return;
  const GraphNodeId id = node_of(place, object->tensor);
  first_of_call_ = graph_.nodes.size();
  const std::string name(place.node->name.text());
  std::vector<std::string>& names = graph_.nodes[id].variables;
  if (std::ranges::count(names, name) == 0) names.push_back(name);
  graph_.variables[name] = id;
}

void GraphRecorder::on_layer_entered(Place place, const LayerCall& call) {
  const std::string path = layers_.enter(place, call).path;
  if (!first_of_layer_.empty()) first_of_layer_.back().reset();
  const bool is_outermost = layers_.entries().size() == 1 && !graph_.is_truncated;
  for (const NamedTensor& parameter :
       is_outermost ? parameters_of(call.layer) : std::vector<NamedTensor>()) {
    GraphNode& node = graph_.nodes[node_of(place, parameter.tensor)];
    if (node.op == "parameter") continue;
    // How a parameter was initialised is no part of what the model computes.
    for (const GraphNodeId input : node.inputs) hide_behind(input);
    node.op = "parameter";
    node.name = path + "." + parameter.name;
    node.inputs.clear();
    node.attributes.clear();
  }
  first_of_layer_.emplace_back(graph_.nodes.size());
}

void GraphRecorder::on_layer_left(const Value& result) {
  const LayerStack::Entry& entry = layers_.entries().back();
  if (const std::optional<GraphNodeId> first = first_of_layer_.back()) {
    GraphNode fused{.op = class_name(entry.call.layer)};
    for (const NamedTensor& parameter : parameters_of(entry.call.layer)) {
      if (const GraphNodeId* id = producers_.find(parameter.tensor.get()))
        fused.inputs.push_back(*id);
    }
    fuse(entry.place, *first, std::move(fused), entry.call.inputs, result);
  }
  first_of_layer_.pop_back();
  layers_.leave();
}

void GraphRecorder::on_finish(Evaluator& evaluator, Report& /*report*/) {
  for (const auto& [name, value] : evaluator.globals()) {
    if (const GraphNodeId* id = producers_.find(tensor_of(value))) {
      graph_.variables[std::string(name.text())] = *id;
    }
  }
}

AssertionGraphs::AssertionGraphs(const SourceFile& file, Listener listener)
    : listener_(std::move(listener)) {
  visit_nodes(*file.top().body, [&](const Node& call) {
    if (called_name(call) != "assert_equal") return;
    for (std::size_t i = 1; i < std::min<std::size_t>(call.children.size(), 3); ++i) {
      operands_.push_back(call[i].kind == NodeKind::Keyword ? &call[i][0] : &call[i]);
    }
  });
}

void AssertionGraphs::on_value(Place place, const Value& value) {
  GraphRecorder::on_value(place, value);
  if (std::ranges::count(operands_, place.node) == 0) return;
  listener_(place, graph_behind(place, value));
}

}  // namespace tsensor
