#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/call.hpp"
#include "runtime/kernels/kernels.hpp"

/// The table of elementwise functions, which reductions and scans also fold with.
namespace tsensor::ops {

/// How a function's result dtype follows from the promoted dtype of its operands.
enum class Typing : std::uint8_t {
  Same,
  /// The same, but booleans count as integers.
  Numeric,
  /// Integers become floats.
  Inexact,
  /// As Inexact, but in NumPy always float64.
  Quotient,
  /// The dtype of the real part.
  Real,
  InexactReal,
  Predicate,
};

/// A set of dtype kinds.
using Kinds = unsigned;
inline constexpr Kinds kBooleans = 1;
inline constexpr Kinds kIntegers = 2;
inline constexpr Kinds kFloats = 4;
inline constexpr Kinds kComplexes = 8;
Kinds kinds_of(DType dtype);

/// Applies a function to `count` contiguous elements. A unary function ignores `right`.
using Loop = void (*)(const void* left, const void* right, void* out, std::int64_t count);

/// A function's loop for each dtype that kernels compute in. Null where it has none.
struct ScalarLoops {
  Loop real = nullptr;
  Loop complex = nullptr;
  Loop integer = nullptr;
  /// Only where the sign matters.
  Loop natural = nullptr;
  /// Only where computing in double and rounding would be wrong.
  Loop single = nullptr;
};

struct Function {
  std::string_view name;
  Typing typing;
  ScalarLoops loops;
  kernels::Map vector = kernels::Map::None;
  /// What every library refuses.
  Kinds refused = 0;
};

/// These throw CannotTell for a name that is not in the table.
const Function& unary_function(std::string_view name);
const Function& binary_function(std::string_view name);

/// The dtype that `function` computes in for operands that promote to `dtype`. Fails if the dialect
/// refuses them.
DType operand_dtype(Call& call, const Function& function, DType dtype);
DType result_dtype(const Function& function, DType operands);

/// A function bound to a dtype. It reads and writes elements of `working_dtype()`.
class BoundFunction {
 public:
  /// Integers are computed in 64 bits, unless `fits` says that the operands' dtype holds them all.
  BoundFunction(const Function& function, DType operands, bool fits = false);

  /// Unknown if the function has no loop for the dtype.
  DType working_dtype() const { return working_; }
  kernels::Map vector() const { return vector_; }
  void operator()(const void* left, const void* right, void* out, std::int64_t count) const;

 private:
  Loop loop_ = nullptr;
  kernels::Map vector_ = kernels::Map::None;
  DType working_ = DType::Unknown;
};

}  // namespace tsensor::ops
