#include "analyzer/explain/shape_recorder.hpp"

#include <algorithm>
#include <unordered_set>

#include "analyzer/cause.hpp"
#include "analyzer/explain/inner_failure.hpp"
#include "analyzer/inspection/layers.hpp"
#include "analyzer/inspection/operation_view.hpp"
#include "analyzer/inspection/source_tree.hpp"
#include "interpreter/values/tensor_object.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kMostResults = 3;

/// Whether an expression reads a tensor's sizes or type, and not its elements.
bool only_measures(const Node& node) {
  return node.kind == NodeKind::Attribute ? is_among(node.name.text(), "shape ndim dtype device")
                                          : is_among(called_name(node), "size dim numel len");
}

std::string op_of(const Node& node) {
  if (node.kind == NodeKind::Call) return std::string(called_name(node));
  if (node.op == Operator::None) return {};
  return std::string(spelling_of(node.op)) + (node.kind == NodeKind::AugAssign ? "=" : "");
}

/// Whether `tree` reads no tensor but weights, and all that it gives has the shape `shape`.
bool only_fills(const ShapeTree& tree, std::string& shape) {
  if (tree.is_reference && tree.children.empty() && !tree.is_parameter) return false;
  if (tree.observed.tensor && shape.empty()) shape = tree.observed.tensor->shape_text();
  if (tree.observed.tensor && shape != tree.observed.tensor->shape_text()) return false;
  return std::ranges::all_of(tree.children,
                             [&](const ShapeTree& child) { return only_fills(child, shape); });
}

bool only_initialises(const Node& statement, const ExplainedStatement& explained) {
  if (std::ranges::any_of(explained.targets, &ShapeTree::is_parameter)) return true;
  std::string shape;
  return statement.kind != NodeKind::For && statement.kind != NodeKind::AugAssign &&
         (!explained.value || explained.value->is_parameter || only_fills(*explained.value, shape));
}

}  // namespace

std::string Observed::text() const {
  std::string text;
  for (const std::string& result : results) text += (text.empty() ? "" : " | ") + result;
  return text;
}

void ShapeRecorder::on_start(const SharedSource& file) {
  file_ = file;
  ++pass_;
}

void ShapeRecorder::on_value(Place place, const Value& value) {
  if (has_stopped_ || place.file != file_.get() || !value.is(Value::Tag::Object)) return;
  const Tensor* tensor = tensor_of(value);
  if (tensor == nullptr && sequence_items(value) == nullptr) return;
  Record& record = records_[place.node];
  if (record.pass != pass_) record = {.pass = pass_};
  record.is_parameter = is_parameter(value);
  if (tensor != nullptr && record.last_tensor && record.last_tensor->second == tensor->dtype &&
      is_same_shape(record.last_tensor->first, tensor->shape)) {
    return;
  }
  record.last_tensor.reset();
  if (tensor != nullptr) record.last_tensor = {tensor->shape, tensor->dtype};
  record.latest = observe(value);
  if (record.latest.empty()) return;
  std::vector<std::string>& results = record.all.results;
  const std::string& result = record.latest.results.front();
  if (results.empty()) {
    record.all = record.latest;
  } else if (results.size() <= kMostResults && std::ranges::count(results, result) == 0) {
    results.push_back(results.size() < kMostResults ? result : "...");
  }
}

void ShapeRecorder::on_operation(const Operation& operation) {
  const Node& node = *operation.place.node;
  if (node.kind == NodeKind::AugAssign && tensor_of(operation.result) != nullptr) {
    on_value({operation.place.file, &node[0]}, operation.result);
  }
}

void ShapeRecorder::on_diagnostic(const Failure& failure, Diagnostic& /*diagnostic*/) {
  if (has_stopped_ || file_ == nullptr || failure.code == "limit-exceeded") return;
  for (const Operand& operand : failure.operands) {
    if (operand.node != nullptr) on_value({failure.place.file, operand.node}, operand.value);
  }
  has_stopped_ = true;
  // A failure in another file is shown at the last call in this one.
  for (const Place& call : failure.called_from) {
    if (call.file == file_.get()) failed_ = call.node;
  }
  inner_failure_ = inner_failure_of(failure, *file_);
  if (failure.place.file != file_.get()) return;
  failed_ = failure.place.node;
  // What a container is given need not be what reaches the layer that fails.
  if (failure.layers.size() < 2) find_clashing_axes(failure);
}

void ShapeRecorder::find_clashing_axes(const Failure& failure) {
  const std::vector<TensorUse> operands =
      OperandList(failure.place, failure.operands).tensors(true);
  std::vector<const Tensor*> tensors;
  tensors.reserve(operands.size());
  for (const TensorUse& operand : operands) tensors.push_back(operand.tensor);
  std::vector<std::vector<int>> axes = clashing_axes_in(failure, tensors);
  for (std::size_t i = 0; i < operands.size(); ++i)
    records_[operands[i].node].clashing_axes = std::move(axes[i]);
}

std::optional<ShapeTree> ShapeRecorder::tree_of(const Node& node, bool only_latest) const {
  ShapeTree tree{.span = node.span,
                 .op = op_of(node),
                 .mark = mark_of(node),
                 .is_reference = node.kind == NodeKind::Variable ||
                                 node.kind == NodeKind::Attribute ||
                                 node.kind == NodeKind::Subscript,
                 .has_failed = &node == failed_};
  const auto holds_failure = [&](const Node& part) {
    return failed_ != nullptr && contains(part.span, failed_->span);
  };
  const auto add_part = [&](const Node* part, const auto& recur) -> void {
    if (part == nullptr || (only_measures(*part) && !holds_failure(*part))) return;
    const bool is_method = node.kind == NodeKind::Call && part == node.children[0] &&
                           part->kind == NodeKind::Attribute && part != failed_;
    const bool is_wrapper = part->kind == NodeKind::Keyword || part->kind == NodeKind::Starred ||
                            part->kind == NodeKind::Tuple || part->kind == NodeKind::List;
    if (is_method || is_wrapper) {
      for (const Node* inner : part->children) recur(inner, recur);
    } else if (std::optional<ShapeTree> child = tree_of(*part, only_latest)) {
      tree.children.push_back(std::move(*child));
    }
  };
  for (const Node* part : node.children) add_part(part, add_part);
  if (node.code != nullptr) {
    visit_nodes(*node.code->body, [&](const Node& inner) {
      if (inner.kind == NodeKind::Yield || inner.kind == NodeKind::Return) {
        add_part(value_of_statement(inner), add_part);
      }
    });
  }

  if (const auto record = records_.find(&node); record != records_.end()) {
    if (!holds_failure(node))
      tree.observed = only_latest ? record->second.latest : record->second.all;
    tree.clashing_axes = record->second.clashing_axes;
    tree.is_parameter = record->second.is_parameter;
  }
  if (tree.observed.empty() && tree.children.empty() && !tree.has_failed) return std::nullopt;
  tree.text = quoted_source({file_.get(), &node});
  return tree;
}

void ShapeRecorder::add_targets(const Node& target, const Node* value,
                                ExplainedStatement& statement) const {
  if (target.kind == NodeKind::Tuple || target.kind == NodeKind::List) {
    for (const Node* each : target.children) add_targets(*each, nullptr, statement);
    return;
  }
  std::optional<ShapeTree> tree = tree_of(target, statement.has_failed);
  if (target.kind == NodeKind::Subscript && (!tree || tree->observed.empty())) {
    // A store is shown with the tensor that it writes to.
    tree = tree_of(target[0], statement.has_failed);
  } else if (target.kind == NodeKind::Attribute && value != nullptr && statement.value) {
    tree = ShapeTree{.span = target.span,
                     .text = quoted_source({file_.get(), &target}),
                     .is_reference = true,
                     .observed = statement.value->observed};
  } else if (statement.has_failed && value != nullptr) {
    return;
  }
  if (tree && !tree->observed.empty()) statement.targets.push_back(std::move(*tree));
}

std::optional<ExplainedStatement> ShapeRecorder::explain(const Node& statement) const {
  const Node* value = value_of_statement(statement);
  if (value == nullptr) return std::nullopt;
  ExplainedStatement explained{.span = statement.span};
  if (statement.kind >= NodeKind::If) explained.span.end = value->span.end;
  explained.first_line = file_->position_of(explained.span.begin).line;
  explained.last_line = file_->position_of(explained.span.end).line;
  explained.has_failed =
      failed_ != nullptr && (failed_ == &statement || contains(explained.span, failed_->span));
  explained.value = tree_of(*value, explained.has_failed);
  if (statement.kind == NodeKind::Assign) {
    for (const Node* target : statement.children.subspan(1)) add_targets(*target, value, explained);
  } else if (statement.kind == NodeKind::AnnAssign) {
    add_targets(statement[0], value, explained);
  } else if (statement.kind == NodeKind::AugAssign || statement.kind == NodeKind::For) {
    add_targets(statement[0], nullptr, explained);
  }
  if (explained.has_failed) explained.inner_failure = inner_failure_;
  explained.only_initialises = !explained.has_failed && only_initialises(statement, explained);
  if (!explained.value && explained.targets.empty() && !explained.has_failed) return std::nullopt;
  return explained;
}

std::vector<ExplainedStatement> ShapeRecorder::statements() const {
  std::vector<ExplainedStatement> statements;
  std::unordered_set<const Node*> in_constructors;
  visit_statements(*file_->top().body, [&](const Node& statement) {
    if (statement.kind == NodeKind::FunctionDef && statement.code->name == "__init__")
      visit_statements(*statement.code->body,
                       [&](const Node& inner) { in_constructors.insert(&inner); });
    if (std::optional<ExplainedStatement> explained = explain(statement)) {
      explained->only_initialises |= !explained->has_failed && in_constructors.contains(&statement);
      statements.push_back(std::move(*explained));
    }
  });
  std::ranges::stable_sort(statements, {}, [](const auto& each) { return each.span.begin; });
  return statements;
}

}  // namespace tsensor
