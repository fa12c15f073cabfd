#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "interpreter/interpreter.hpp"

/// What one evaluation of a file may take in all, in steps and in memory.
namespace tsensor {

namespace budget {
/// For the main module.
inline constexpr std::int64_t kProgramSteps = 3'000'000;
/// For all that nothing calls. Whatever comes first may take the first part, and the rest is
/// shared.
inline constexpr std::int64_t kUncalledTotal = 1'200'000;
inline constexpr std::int64_t kUnsharedSteps = 800'000;
/// Further turns tell little, so a loop gets ever less as the file nears this, down to kLeastLoop.
inline constexpr std::int64_t kRepeatingSteps = 1'200'000;
inline constexpr std::int64_t kLeastLoop = 10'000;

/// Once the steps are spent, each further statement of the checked file gets this part of them, and
/// a call of a library may run on for kOverdraft. Both are taken from a reserve, and shrink with it
/// down to kLeastShare.
inline constexpr std::int64_t kFreshShare = 200;
inline constexpr std::int64_t kOverdraft = 20'000;
inline constexpr std::int64_t kReserveSteps = 480'000;
inline constexpr std::int64_t kLeastShare = 400;

/// A statement's own step covers this much work, and each further kWorkPerStep is one more.
inline constexpr std::int64_t kFreeWork = 256;
inline constexpr std::int64_t kWorkPerStep = 64;

/// For values, unless the options say otherwise. Past half of it no large value is made, and past
/// all of it no function is followed.
inline constexpr std::size_t kMemory = std::size_t{192} << 20U;
/// Read from data files. Past it only small ones are.
inline constexpr std::int64_t kDataBytes = std::int64_t{96} << 20U;
}  // namespace budget

/// Starts the count for a file, a prompt's entry, or the search for what nothing has called.
void reset_budget(Interpreter& in);
/// Turns into steps the work that the running statement has done past its own.
void charge_work(Interpreter& in);
/// For a statement that runs once. A table that it spells out takes no longer than parsing it did.
void credit_source(Interpreter& in, const Node& statement);
/// For a statement of the user's that is about to run when the steps are spent.
void refresh_budget(Interpreter& in, Place statement);
/// Whether even the library call that is running has to stop, or would after `steps` more.
bool is_overdrawn(const Interpreter& in, std::int64_t steps = 0);
/// Says which budget has run out.
std::string spent_budget(const Interpreter& in);

}  // namespace tsensor
