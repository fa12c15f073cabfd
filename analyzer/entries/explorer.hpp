#pragma once

#include <functional>

#include "interpreter/interpreter.hpp"

namespace tsensor {

/// Runs parts of the checked file that nothing has called, and undoes what they change.
class Explorer {
 public:
  explicit Explorer(Interpreter& in);

  Interpreter& interpreter() const { return in_; }
  const Ref<Frame>& top() const { return top_; }

  /// Runs `action` with a budget of its own.
  void explore(const std::function<void()>& action);
  /// Runs a function on unknown arguments, whatever its defaults: some caller may pass others.
  /// `self` is Unbound unless it is known.
  void run_blind(const Code& code, const Ref<Frame>& parent, const Value& self);
  /// All that a parameter's annotation tells.
  Value unknown_argument(const Code& code, const Parameter& parameter, SizeNames& names) const;
  bool needs_run(const Code& code) const;

 private:
  Interpreter& in_;
  Ref<Frame> top_;
  Activation act_;
};

/// Builds each layer that has a method which nothing has run, and runs those methods.
void explore_layers(Explorer& explorer);

}  // namespace tsensor
