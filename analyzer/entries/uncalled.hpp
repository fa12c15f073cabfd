#pragma once

namespace tsensor {

class Interpreter;

/// Evaluates what the first file defines and nothing has called, with unknown arguments, and checks
/// each function with shape annotations for all sizes.
void run_uncalled(Interpreter& in);

}  // namespace tsensor
