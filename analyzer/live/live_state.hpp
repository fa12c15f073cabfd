#pragma once

#include <nlohmann/json_fwd.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "analyzer/driver.hpp"

/// Evaluating code among the variables of a running Python program. The Python module describes
/// them, in `packaging/python/tsensor/_description.py`.
namespace tsensor {

struct LiveState {
  const nlohmann::ordered_json& description;
  /// The files and cells that its functions were compiled from.
  std::vector<SharedSource> sources;
  /// Whether shapes are only shown, and nothing is judged. An object whose behaviour is not known
  /// then keeps its attributes, and a subclass of a tensor passes for a tensor.
  bool is_for_display = false;
};

struct BadDescription : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Starts the main module for `file`, with the described variables in it. Gives the file to run.
/// Throws BadDescription, or what reading JSON throws.
SharedSource restore_variables(Evaluator& evaluator, const SharedSource& file,
                               const LiveState& state);

/// Throws likewise.
Tensor described_tensor(const nlohmann::ordered_json& description);

/// The `Cause:` line for the code in `file`, which has just failed; empty if it involves no tensor.
/// `operation` is the text of the part that failed, if that is known.
std::string cause_of_failure(const SharedSource& file, std::string_view operation,
                             const CheckOptions& options);

}  // namespace tsensor
