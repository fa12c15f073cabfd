#pragma once

#include <functional>

namespace tsensor {

/// Runs `work` once on each of `count` new threads whose stacks an Evaluator can use, and waits for
/// them. Fewer threads run if the system refuses some. Rethrows the first exception.
void run_on_large_stacks(int count, const std::function<void()>& work);

/// The processors that this process may use.
int processor_count();

}  // namespace tsensor
