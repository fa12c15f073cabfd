#include "interpreter/evaluator/doubts.hpp"

#include <algorithm>

#include "interpreter/evaluator/interpreter.hpp"

namespace tsensor {
namespace {

bool is_about_arguments(const Failure& failure) {
  return failure.code == code_of(Fault::InvalidType) ||
         failure.code == code_of(Fault::InvalidArgument) ||
         failure.code == code_of(Fault::AssertionFailed);
}

/// NumPy hands a call to any object that asks for it, and that may take other arguments.
bool may_be_another_array(const Operand& operand) {
  const Tensor* tensor = tensor_of(operand.value);
  return tensor != nullptr && tensor->library == Library::NumPy && tensor->shape.is_open() &&
         tensor->shape.listed() == 0;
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
  if (is_about_arguments(failure) && std::ranges::any_of(failure.operands, may_be_another_array))
    return false;
  const Activation* act = innermost_guarded(in);
  // Another file's function is not seen at its other times.
  if (act != nullptr && act->open_conditions > 0 && act->frame->module.get() != in.main.get())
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
