#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/size.hpp"

namespace tsensor {

/// Why an op cannot succeed. Each has a diagnostic code, `inner-size-mismatch` and so on.
enum class Fault : std::uint8_t {
  BroadcastMismatch,
  InnerSizeMismatch,
  SizeMismatch,
  RankMismatch,
  AxisOutOfRange,
  IndexOutOfRange,
  InvalidIndex,
  ReshapeMismatch,
  NonContiguousView,
  UnevenSplit,
  StoreMismatch,
  /// A size that is negative, empty or too small for the op.
  InvalidSize,
  RaggedLiteral,
  DtypeMismatch,
  DeviceMismatch,
  /// An argument of the wrong type.
  InvalidType,
  /// An argument of the right type with a wrong value.
  InvalidArgument,
  AmbiguousTruth,
  SingularMatrix,
  AssertionFailed,
  UnpackMismatch,
  ContractViolation,
  /// The value of an array that JAX is tracing is needed.
  TracedValue,
};

std::string_view code_of(Fault fault);
std::optional<Fault> parse_fault(std::string_view code);

/// Thrown by an op that fails whatever the unknowns turn out to be.
struct OpFailure {
  Fault fault;
  /// Lower case, no full stop, with the shapes in it.
  std::string message;
  /// The two sizes that disagree, with their origins.
  std::optional<std::pair<Size, Size>> clash = std::nullopt;
  /// The exception class, where it is not the dialect's usual one for `fault`.
  std::string_view exception = {};
};

/// Thrown by an op that cannot say anything about its result, which then is Unknown.
struct CannotTell {};

/// Thrown when evaluation would pass a limit on memory, time or depth. Programs cannot catch it.
struct LimitExceeded {
  std::string message;
};

}  // namespace tsensor
