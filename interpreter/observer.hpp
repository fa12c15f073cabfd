#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "interpreter/syntax/source_file.hpp"
#include "interpreter/values/native.hpp"
#include "runtime/datum.hpp"

namespace tsensor {

/// A value and the expression that gave it. A method's receiver comes first, and a call's arguments
/// follow in source order; `node` is then the argument's value, without its keyword. A subscript
/// has its object and its index, and a store has the object, the index and the value.
struct Operand {
  const Node* node = nullptr;
  Value value;
};

/// One call of a layer or other callable object, made inside library code.
struct LayerCall {
  Value layer;
  Values inputs;
};

/// Something that the evaluator took to be so, and that the real program may never make true.
struct Guess {
  enum class Kind : std::uint8_t {
    /// The arm of an undecided condition is taken by this very call, or in this very turn.
    Arm,
    /// A value is this one of its alternatives.
    Alternative,
    /// Something undecided raised, so that a handler runs.
    Handler,
    /// The first turn's state meets a later turn's condition, in a loop that has yet to settle.
    UnsettledLoop,
    /// A layer that nothing builds is built with all its defaults, and is then left as it is.
    Defaults,
    /// An object of which nothing is known is a tensor.
    IsTensor,
    /// A test that expects some failure does not expect this one.
    Unexpected,
  };
  Kind kind;
  /// Where it was made.
  Place place;
};

struct Failure {
  /// A diagnostic code: a Fault's, or `undefined-name`, `uncaught-exception` or `limit-exceeded`.
  std::string code;
  std::string message;
  /// The class of the exception that the program would see.
  std::string exception;
  /// The innermost expression in the user's source. For a store or an unpacking, the statement.
  Place place;
  std::vector<Operand> operands;
  /// The calls that led there, outermost first.
  std::vector<Place> called_from;
  /// The lines of installed packages that `place` led to, outermost first.
  std::vector<Place> inside;
  /// Whether a tensor op or a library call failed, rather than plain Python.
  bool is_operation = false;
  std::optional<std::pair<Size, Size>> clash;
  /// The library objects that were being called below `place`, outermost first.
  std::vector<LayerCall> layers;
  /// Those that its path and its operands rest on.
  std::vector<Guess> guesses;
};

/// One evaluation of an expression in the user's source that tensor ops carried out.
struct Operation {
  Place place;
  std::span<const Operand> operands;
  /// What was called; Unbound for an operator, a subscript or an attribute.
  const Value& callee;
  const Value& result;
  /// Whether it was shown to succeed.
  bool is_proved = false;
  /// Whether computing the values might settle it.
  bool wants_data = false;
};

/// One run of a runtime op, on behalf of the expression at `place`.
struct Primitive {
  Place place;
  std::string_view name;
  std::span<const Datum> arguments;
  const Datum& result;
};

/// Where a value is written that no expression of the program chose.
struct OuterPlace {
  /// A configuration or data file; empty for the command line.
  std::string path;
  /// From 1, in bytes. The line is 0 in a file that is not text.
  int line = 0, column = 0, length = 0;
  /// A flag with its value, a key, or what a header says: `--size 30`, `model.width`.
  std::string label;
};

using TensorPairs =
    std::vector<std::pair<std::shared_ptr<const Tensor>, std::shared_ptr<const Tensor>>>;

/// How the analyzer sees an evaluation. Values are valid while their Evaluator lives.
class Observer {
 public:
  virtual ~Observer() = default;

  /// The guess that keeps a failure which the program does not catch from being an error, if any.
  virtual std::optional<Guess> judge(const Failure& /*failure*/) { return std::nullopt; }
  /// Such a failure that is an error.
  virtual void on_failure(const Failure& failure) = 0;
  /// The message of the exception that a program catches.
  virtual std::string exception_message(const Failure& failure) { return failure.message; }
  virtual void on_operation(const Operation& /*operation*/) {}
  /// An `assert` that was reached and did not certainly fail.
  virtual void on_assertion(Place /*place*/, bool /*is_proved*/) {}
  /// A call, attribute or import gave Unknown because `what` is not modelled or not found.
  virtual void on_unmodelled(Place /*place*/, std::string_view /*what*/) {}
  /// A call, a loop or the rest of a function was not followed, because of `reason`.
  virtual void on_abandoned(Place /*place*/, std::string_view /*reason*/) {}
  virtual void on_output(std::string_view /*text*/) {}
  /// A running program's call at `place` would have changed the disk.
  virtual void on_skipped_write(Place /*place*/) {}

  /// Without traces, a call that repeats an earlier one is not run, and shows nothing again. Calls
  /// repeat only if this is the same for the tensors that they are given.
  virtual std::uint64_t digest_of(const Tensor& /*input*/) { return 0; }
  /// The second of each of `copies` stands for the first, in a call that was given the second of
  /// each of `inputs` for the first.
  virtual void on_copied(const TensorPairs& /*copies*/, const TensorPairs& /*inputs*/) {}

  /// The rest are called only with `EvaluatorOptions::traces`. `on_value` sees each expression in
  /// the user's source, and each variable that is assigned or bound as a parameter.
  virtual void on_value(Place /*place*/, const Value& /*value*/) {}
  virtual void on_primitive(const Primitive& /*primitive*/) {}
  /// A call of a layer or other callable object, on behalf of the expression at `place`. Each is
  /// followed by one `on_layer_left`, whose result is Unbound if the call raised.
  virtual void on_layer_entered(Place /*place*/, const LayerCall& /*call*/) {}
  virtual void on_layer_left(const Value& /*result*/) {}
  /// The origin to give a size that has none and that the expression at `place` has just computed.
  virtual OriginId origin_for(Place /*place*/, Size /*size*/,
                              std::span<const Operand> /*operands*/) {
    return 0;
  }
  /// The origin to give a size that the expression at `place` has just read from `source`.
  virtual OriginId origin_outside(Place /*place*/, Size /*size*/, const OuterPlace& /*source*/) {
    return 0;
  }
};

}  // namespace tsensor
