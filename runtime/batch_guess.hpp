#pragma once

#include "runtime/shape.hpp"

namespace tsensor {

/// PyTorch's layers take their input with or without a batch axis. Where the rank is unknown,
/// keeping both possibilities would hide which axis holds the channels, so an evaluation guesses,
/// and its caller confirms an error under the other guess. It is the thread's current one while it
/// lives.
class BatchGuess {
 public:
  explicit BatchGuess(bool has_batch);
  BatchGuess(const BatchGuess&) = delete;
  BatchGuess& operator=(const BatchGuess&) = delete;
  ~BatchGuess();

  bool was_needed() const { return was_needed_; }
  /// Closes an open shape that has `rank` axes without its batch. Any other is returned as it is.
  static Shape apply(const Shape& shape, int rank);

 private:
  BatchGuess* outer_;
  bool has_batch_;
  bool was_needed_ = false;
};

}  // namespace tsensor
