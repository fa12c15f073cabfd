#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/diagnostic.hpp"
#include "interpreter/observer.hpp"

namespace tsensor {

/// The part of an expression that stands for the op: its operator, or what a call calls.
Span mark_of(const Node& node);

/// Source text on one line, without comments and with no space after a comma.
std::string compact_source(std::string_view text);

/// The operands of the expression at `place` that are tensors, and the tensors in those that are
/// lists or tuples.
std::vector<TensorOperand> tensor_operands(Place place, std::span<const Operand> operands);

/// `Cause: @ on tensor operand W w/shape (2, 2) and operand b w/shape (3,)`.
std::string cause_line(Place place, std::span<const TensorOperand> operands);

/// The error for a failure, without notes or hints.
Diagnostic diagnose(const Failure& failure);

}  // namespace tsensor
