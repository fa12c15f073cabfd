#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analyzer/diagnostic.hpp"

/// What `tsensor explain` shows, as plain data.
namespace tsensor {

/// What an expression gave.
struct Observed {
  /// Each different result, as `(4, 8) float32`; a last one of `...` stands for further ones.
  std::vector<std::string> results;
  /// The first of them, if it is one tensor.
  std::optional<TensorSummary> tensor;

  bool empty() const { return results.empty(); }
  /// The results, with `|` between them.
  std::string text() const;
};

/// An expression, with the parts of it that involve tensors.
struct ShapeTree {
  Span span;
  /// On one line.
  std::string text;
  /// The operator, or the name of what is called; empty for other expressions.
  std::string op;
  Span mark;
  /// A variable, an attribute or a subscript, as opposed to a computation.
  bool is_reference = false;
  Observed observed;
  /// Whether it is a layer's weight.
  bool is_parameter = false;
  bool has_failed = false;
  /// For an operand of the failure, the axes whose sizes clash.
  std::vector<int> clashing_axes;
  std::vector<ShapeTree> children;
};

/// A failure that lies below the statement which it is shown at: in a layer, or in another file.
struct InnerFailure {
  /// `model.3 (Linear)`, or `x @ w on line 3 of model.py`.
  std::string title;
  /// What reached it, and a weight that this clashes with. They have no place in the statement.
  std::vector<ShapeTree> operands;
};

struct ExplainedStatement {
  /// Of a statement with a body, only its header counts.
  Span span;
  int first_line = 0;
  int last_line = 0;
  /// What it assigns.
  std::vector<ShapeTree> targets;
  std::optional<ShapeTree> value;
  bool has_failed = false;
  std::optional<InnerFailure> inner_failure;
  /// Whether it only makes or fills tensors for others to work on.
  bool only_initialises = false;
};

}  // namespace tsensor
