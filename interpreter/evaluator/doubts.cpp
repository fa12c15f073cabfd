#include "interpreter/evaluator/doubts.hpp"

#include "interpreter/evaluator/interpreter.hpp"

namespace tsensor {
namespace {

bool is_about_arguments(const Failure& failure) {
  return failure.code == code_of(Fault::InvalidType) ||
         failure.code == code_of(Fault::InvalidArgument) ||
         failure.code == code_of(Fault::AssertionFailed);
}

const Node* innermost_guarded(const Interpreter& in) {
  for (const Activation* act = in.activation; act != nullptr; act = act->caller)
    if (!act->is_model && act->open_conditions > 0) return act->node;
  return nullptr;
}

}  // namespace

bool Doubts::admit(const Interpreter& in, const Failure& failure) {
  if (is_trying_defaults && is_about_arguments(failure)) {
    ++withheld;
    return false;
  }
  const Node* guarded = innermost_guarded(in);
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
