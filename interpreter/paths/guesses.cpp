#include "interpreter/paths/guesses.hpp"

#include <algorithm>

#include "interpreter/interpreter.hpp"

namespace tsensor {
namespace {

bool is_about_arguments(const Failure& failure) {
  return failure.code == code_of(Fault::InvalidType) ||
         failure.code == code_of(Fault::InvalidArgument) ||
         failure.code == code_of(Fault::AssertionFailed);
}

/// Whether what was taken for a tensor may be another object, which takes other arguments: the
/// owner of a method or a subscript, or any operand of NumPy's, which defers to those that ask.
bool may_be_no_tensor(const Failure& failure) {
  const Node& node = *failure.place.node;
  const Node* owner = node.kind == NodeKind::Subscript ? node.children[0] : nullptr;
  if (node.kind == NodeKind::Call && node[0].kind == NodeKind::Attribute)
    owner = node[0].children[0];
  return std::ranges::any_of(failure.operands, [owner](const Operand& operand) {
    const bool is_owner = owner != nullptr && operand.node == owner;
    const Tensor* tensor = tensor_of(operand.value);
    if (tensor == nullptr) return is_owner && operand.value.is_unknown();
    return (is_owner || tensor->library == Library::NumPy) && tensor->shape.is_open() &&
           tensor->shape.listed() == 0;
  });
}

/// The innermost code that has come where it is under an unknown condition, or null.
const Activation* innermost_guarded(const Interpreter& in) {
  for (const Activation* act = in.activation; act != nullptr; act = act->caller)
    if (!act->is_model && (act->open_conditions > 0 || act->returned.world)) return act;
  return nullptr;
}

}  // namespace

bool Doubts::admit(const Interpreter& in, const Failure& failure) {
  if (is_trying_defaults && is_about_arguments(failure)) {
    ++withheld;
    return false;
  }
  if (is_about_arguments(failure) && may_be_no_tensor(failure)) return false;
  const Activation* act = innermost_guarded(in);
  // Another file's function is not seen at its other times.
  if (act != nullptr && act->open_conditions > 0 &&
      act->frame->module.get() != in.loaded.main.get())
    return false;
  const Node* guarded = act != nullptr ? act->node : nullptr;
  const auto entry =
      failures_.try_emplace(failure.place.node, Guarded{failure.place, guarded}).first;
  if (guarded == nullptr) entry->second.guarded = nullptr;
  return true;
}

std::vector<Place> Doubts::unfounded() const {
  std::vector<Place> places;
  for (const auto& [node, failure] : failures_)
    if (succeeded_.contains(failure.guarded)) places.push_back(failure.place);
  return places;
}

}  // namespace tsensor
