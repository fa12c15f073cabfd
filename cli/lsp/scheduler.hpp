#pragma once

#include <atomic>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cli/lsp/dependencies.hpp"

namespace tsensor::lsp {

/// Shapes take a slower evaluation than errors do, and are worked out only when asked for.
enum class Purpose : std::uint8_t { Diagnostics, Shapes };

struct Task {
  /// Of an open buffer.
  std::string name;
  Purpose purpose = Purpose::Diagnostics;

  auto operator<=>(const Task&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// One try at a task. Its thread may read it without a lock.
struct Attempt {
  Task task;
  std::atomic<bool> is_cancelled = false;
};

/// Knows which results are out of date, and which is to be worked out next. It has no threads.
class Scheduler {
 public:
  /// Those that are cancelled, and have yet to notice, do not count.
  static constexpr std::size_t kMostRunning = 4;
  /// The rest of the room is for what the user is waiting for.
  static constexpr std::size_t kMostInBackground = 2;

  /// Drops the task's result and cancels its attempt. Diagnostics are then due again.
  void invalidate(const Task& task);
  /// Makes a task that is not current due, and puts it first. If there is no room for it, the
  /// least pressing attempt is cancelled, and starts again later.
  void hurry(const Task& task);
  void remove(const Task& task);
  bool is_current(const Task& task) const;
  std::vector<Task> tasks() const;
  /// The tasks that are known to depend on what changed. An attempt that turns out to is refused
  /// by `finish`.
  std::vector<Task> note(const FileChange& change);

  /// Null if nothing is due, or there is no room for it.
  std::shared_ptr<const Attempt> start_next();
  /// Whether the attempt's result is still good, and so becomes the current one.
  bool finish(const Attempt& attempt, Dependencies dependencies);

 private:
  struct State {
    /// The higher goes first.
    std::pair<bool, std::uint64_t> priority() const { return {is_urgent, turn}; }
    void cancel();

    bool is_current = false;
    bool is_due = false;
    bool is_urgent = false;
    /// When it was opened, or last hurried.
    std::uint64_t turn = 0;
    /// Those of the last attempt that ended.
    Dependencies dependencies;
    std::shared_ptr<Attempt> attempt;
    std::vector<FileChange> changes_since_start;
  };

  void make_room();

  std::map<Task, State> states_;
  std::uint64_t turns_ = 0;
};

}  // namespace tsensor::lsp
