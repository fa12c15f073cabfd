#pragma once

#include <functional>

namespace tsensor {

/// While one of these lives, large ops on its thread call `check` between their steps, so that a
/// time limit or an interrupt need not wait for the end of the statement. `check` may throw.
class Checkpoints {
 public:
  explicit Checkpoints(std::function<void()> check);
  Checkpoints(const Checkpoints&) = delete;
  Checkpoints& operator=(const Checkpoints&) = delete;
  ~Checkpoints();

  /// Calls the thread's innermost check, if it has one.
  static void pass();

 private:
  std::function<void()> check_;
  const Checkpoints* outer_;
};

}  // namespace tsensor
