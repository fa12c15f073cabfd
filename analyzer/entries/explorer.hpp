#pragma once

#include <functional>

#include "interpreter/interpreter.hpp"

namespace tsensor {

/// Runs parts of the checked file that nothing has called, and undoes what they change.
class Explorer {
 public:
  /// The file's total is shared among so many `functions`.
  Explorer(Interpreter& in, std::int64_t functions);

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
  std::int64_t next_share();
  void run_within(std::int64_t share, const std::function<void()>& action);

  Interpreter& in_;
  Ref<Frame> top_;
  Activation act_;
  std::int64_t waiting_;
  std::int64_t steps_ = 0;
};

/// Builds each layer that has a method which nothing has run, and runs those methods.
void explore_layers(Explorer& explorer);

}  // namespace tsensor
