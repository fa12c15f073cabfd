#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>

#include "interpreter/interpreter.hpp"

namespace tsensor {

struct FalseAssertion {
  /// `the assertion d % heads == 0 fails: d % heads is 2, where d is 250 and heads is 8`.
  std::string message;
  /// The two sizes that it is about, with their origins.
  std::optional<std::pair<Size, Size>> clash;
};

/// For a `condition` that has just been found false. `sides` are its operands, if it compares two.
FalseAssertion describe_false_assertion(Activation& act, const Node& condition,
                                        std::span<const Operand> sides);

}  // namespace tsensor
