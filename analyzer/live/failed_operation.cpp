// The `Cause:` line for an operation that Python has seen fail. Its operands are what matters: the
// failure may rest on values, or be that of a function which is not modelled.
#include <algorithm>

#include "analyzer/cause.hpp"
#include "analyzer/inspection/operation_view.hpp"
#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/live/live_state.hpp"
#include "interpreter/paths/control.hpp"
#include "interpreter/python/execution.hpp"

namespace tsensor {
namespace {

class DeafObserver final : public Observer {
 public:
  void on_failure(const Failure& /*failure*/) override {}
};

/// In the order in which the evaluator lists the operands of a failure.
std::vector<const Node*> written_operands(const Node& operation) {
  if (operation.kind == NodeKind::Assign && operation[1].kind == NodeKind::Subscript)
    return {operation[1].children[0], operation[1].children[1], operation.children[0]};
  if (operation.kind == NodeKind::Assign || operation.kind == NodeKind::CompareChain) return {};
  if (operation.kind != NodeKind::Call)
    return {operation.children.begin(), operation.children.end()};
  std::vector<const Node*> operands;
  if (operation[0].kind == NodeKind::Attribute) operands.push_back(operation[0].children[0]);
  for (const Node* argument : operation.children.subspan(1)) {
    if (argument->kind == NodeKind::DoubleStarred) continue;
    operands.push_back(argument->kind == NodeKind::Keyword ? argument->children[0] : argument);
  }
  return operands;
}

/// What such an expression gave is no longer in the container that it came from.
bool takes_an_item(const Node& expression) {
  bool takes = false;
  visit_nodes(expression, [&](const Node& node) {
    takes = takes || is_among(called_name(node), "pop popitem popleft heappop");
  });
  return takes;
}

std::vector<TensorOperand> evaluated_operands(Activation& act, Place operation) {
  std::vector<Operand> operands;
  for (const Node* node : written_operands(*operation.node)) {
    Value value = Value::unknown();
    const Node& expression = node->kind == NodeKind::Starred ? (*node)[0] : *node;
    if (!takes_an_item(expression))
      guarded(act, [&] { return value = evaluate(act, expression), Flow::Next; });
    operands.push_back({node, value});
  }
  // The items of a list have no part in an index that is out of its range.
  const bool indexes_a_list = operation.node->kind == NodeKind::Subscript &&
                              sequence_items(operands.front().value) != nullptr;
  return indexes_a_list ? std::vector<TensorOperand>() : tensor_operands(operation, operands);
}

std::string cause_from_operands(const SharedSource& file, const Node& operation,
                                const CheckOptions& options) {
  DeafObserver observer;
  Evaluator evaluator(options.evaluator, observer);
  options.restore(evaluator, file);
  const Place place{file.get(), &operation};
  std::vector<TensorOperand> operands;
  evaluator.explore([&](Interpreter& in) {
    Activation act(in, make<Frame>(file->top(), nullptr, in.loaded.main));
    operands = evaluated_operands(act, place);
    // The variables are those after the failure. An operand whose shape changes with each
    // evaluation, as that of a growing cache does, was something else when it failed.
    const std::vector<TensorOperand> again = evaluated_operands(act, place);
    std::erase_if(operands, [&](const TensorOperand& operand) {
      return operand.tensor.is_shape_unknown() ||
             std::ranges::any_of(again, [&](const TensorOperand& other) {
               return same_span(other.span, operand.span) && other.text == operand.text &&
                      !other.tensor.is_shape_unknown() && other.tensor.axes != operand.tensor.axes;
             });
    });
  });
  return operands.empty() ? "" : cause_line(place, operands);
}

}  // namespace

std::string cause_of_failure(const SharedSource& file, std::string_view operation,
                             const CheckOptions& options) {
  const auto statements = file->top().body->children;
  if (statements.size() != 1) return {};
  const Node& statement = *statements.front();
  const Node& whole = statement.kind == NodeKind::Expression ? statement[0] : statement;
  if (file->text_of(whole.span) == operation) {
    std::string cause = cause_from_operands(file, whole, options);
    if (!cause.empty()) return cause;
  }
  for (const Diagnostic& found : evaluate(file, options, {}).diagnostics) {
    const bool is_that = operation.empty() ? found.location.file == file->path()
                                           : found.location.text() == operation;
    if (is_that && !found.cause.empty()) return found.cause;
  }
  return {};
}

}  // namespace tsensor
