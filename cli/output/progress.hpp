#pragma once

#include <chrono>
#include <cstddef>

namespace tsensor {

/// A line on standard error that counts files. It appears only on a terminal, once a run has lasted
/// long enough to wonder about, and is erased at the end.
class ProgressLine {
 public:
  explicit ProgressLine(std::size_t total) : total_(total) {}
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void advance(std::size_t done);

 private:
  using Clock = std::chrono::steady_clock;

  std::size_t total_;
  Clock::time_point due_ = Clock::now() + std::chrono::milliseconds(400);
  bool is_shown_ = false;
};

}  // namespace tsensor
