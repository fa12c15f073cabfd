#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "interpreter/scoped.hpp"
#include "interpreter/values/functions.hpp"
#include "interpreter/values/native.hpp"
#include "runtime/flat_map.hpp"
#include "runtime/work.hpp"

/// Static mode's budgets. A step is one statement, a model's included, or as much work inside one.
/// Running out makes Unknown of what was being computed, and of nothing else. See also totals.hpp.
namespace tsensor {

namespace budget {
/// A loop with more turns than this runs only its first few, a fixed point, and its last.
inline constexpr std::int64_t kFullLoopTurns = 1024;
inline constexpr std::int64_t kFirstTurns = 16;
inline constexpr std::int64_t kLoopSteps = 150'000;
inline constexpr int kFixedPointRounds = 4;
/// Elements or bytes in one container.
inline constexpr std::int64_t kContainerSize = 100'000;
/// Calls of a function from within its own unknown branches.
inline constexpr int kUnknownRecursion = 2;
/// In dynamic mode this one is a limit, as in Python.
inline constexpr int kCallDepth = 1000;

/// Code that nothing calls, and code in other files, can lead anywhere. Each function or class and
/// each imported module gets little, which grows through work on layers and known shapes.
inline constexpr std::int64_t kUncalledSteps = 6'000;
inline constexpr std::int64_t kImportSteps = 20'000;
inline constexpr std::int64_t kPromisingSteps = 240'000;
/// For a call from the user's code into an installed package, and for one of its modules.
inline constexpr std::int64_t kInstalledSteps = 100'000;
/// A function of another file may waste one part in this many of the whole, over all its calls.
inline constexpr std::int64_t kWastedShare = 300;
/// And this many in a row on like arguments, in calls that prove nothing new and give no shape.
inline constexpr std::int64_t kStaleSteps = 40'000;
/// A call that takes longer and tells nothing is not made again.
inline constexpr std::int64_t kCheapCallSteps = 40;
/// Nor, in a loop that is settling, is one that has taken this long, less so much for each
/// operation that gave known sizes.
inline constexpr std::int64_t kIdleSteps = 4'000;
inline constexpr std::int64_t kTellingOperationSteps = 100;
}  // namespace budget

struct Budget {
  bool is_spent() const { return steps > step_limit; }

  std::int64_t steps = 0;
  /// Those taken on other budgets, which `steps` does not count.
  std::int64_t other_steps = 0;
  std::int64_t step_limit = INT64_MAX;
  /// The limit for work on layers and known shapes; 0 in dynamic mode.
  std::int64_t promising_limit = 0;
  /// The steps that each function has taken without giving either.
  std::unordered_map<const Code*, std::int64_t> wasted_steps;
  /// The same for calls that were given no known shape, less what their operations earned.
  std::unordered_map<const Code*, std::int64_t> idle_steps;
  /// By a digest of a function and its arguments: the steps since such a call proved anything new.
  FlatMap<std::uint64_t, std::int64_t> stale_steps;
  /// A digest of each expression with each shape that it has been proved to give.
  FlatSet<std::uint64_t> proofs;
  /// The operations that have given a tensor with known sizes.
  std::int64_t telling_operations = 0;
  /// A sum over the shapes that they gave, by which two turns of a loop are seen to be alike.
  std::uint64_t shape_digest = 0;
  /// The statements that have had their fresh share.
  std::unordered_set<const Node*> refreshed;
  int settling_loops = 0;

  std::optional<std::chrono::steady_clock::time_point> deadline;

  /// Read from data files.
  std::int64_t data_bytes = 0;
  work::Meter meter;
  /// Whether the values were over static mode's memory when they were last weighed.
  bool is_full = false;
  std::size_t bytes_at_weighing = 0;
  std::int64_t work_at_next_weighing = 0;
  std::size_t tensor_bytes_at_weighing = 0;
};

/// Gives the work in its scope `steps` to spend on anything. A dynamic run does not speculate.
class Speculation {
 public:
  Speculation(Interpreter& in, std::int64_t steps);
  Speculation(const Speculation&) = delete;
  Speculation& operator=(const Speculation&) = delete;
  ~Speculation() { budget_.other_steps += budget_.steps; }

 private:
  Budget& budget_;
  Scoped<std::int64_t> steps_;
  Scoped<std::int64_t> limit_;
  Scoped<std::int64_t> promising_limit_;
};

/// Charges for the objects that were visited, as when paths are joined, where these are many.
void charge_visits(Interpreter& in, std::size_t objects);
/// Whether `value` is, or starts or ends with, a tensor that has a known size.
bool tells_sizes(const Value& value);
/// Counts an operation of the program's that was proved.
void note_proved(Interpreter& in, const Value& result);
/// Whether `type` is, or derives from, a library's layer.
bool is_layer(const Class& type);
/// The first argument if it is an instance; otherwise null.
inline const Instance* receiver_of(const Arguments& arguments) {
  return arguments.positional.empty() ? nullptr : arguments.positional[0].as<Instance>();
}
bool has_layer_first(const Arguments& arguments);
/// Runs the call `run` within the budget that it deserves, or skips it.
Value call_patiently(Interpreter& in, Function& function, const Arguments& arguments,
                     Action<Value> run);

}  // namespace tsensor
