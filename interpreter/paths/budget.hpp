#pragma once

#include "interpreter/interpreter.hpp"

/// Code that nothing calls, and code in other files, can lead anywhere. It is followed for long
/// only while it works on layers or on known shapes.
namespace tsensor {

namespace budget {
/// For each function or class that nothing calls, and for each imported module.
inline constexpr std::int64_t kUncalledSteps = 6'000;
inline constexpr std::int64_t kImportSteps = 20'000;
/// What either may grow to through work on layers and known shapes.
inline constexpr std::int64_t kPromisingSteps = 240'000;
/// A function of another file may waste one part in this many of the whole, over all its calls.
inline constexpr std::int64_t kWastedShare = 400;
/// A call that takes longer and tells nothing is not made again.
inline constexpr std::int64_t kCheapCallSteps = 40;
}  // namespace budget

/// Gives the work in its scope `steps` to spend on anything. A dynamic run does not speculate.
class Speculation {
 public:
  Speculation(Interpreter& in, std::int64_t steps)
      : in_(in),
        steps_(in.budget.steps, 0),
        limit_(in.budget.step_limit, in.is_dynamic() ? INT64_MAX : steps),
        promising_limit_(in.budget.promising_limit, in.is_dynamic() ? 0 : budget::kPromisingSteps) {
  }
  Speculation(const Speculation&) = delete;
  Speculation& operator=(const Speculation&) = delete;
  ~Speculation() { in_.budget.other_steps += in_.budget.steps; }

 private:
  Interpreter& in_;
  Scoped<std::int64_t> steps_;
  Scoped<std::int64_t> limit_;
  Scoped<std::int64_t> promising_limit_;
};

/// Runs the call `run` within the budget that it deserves, or takes it as an unknown call.
Value call_patiently(Interpreter& in, Function& function, const Arguments& arguments,
                     Action<Value> run);

}  // namespace tsensor
