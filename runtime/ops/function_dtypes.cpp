// Which dtypes each library accepts for an elementwise function, and which it gives.
#include "runtime/ops/functions.hpp"
#include "runtime/promotion.hpp"

namespace tsensor::ops {
namespace {

using enum Typing;

/// Where a library departs from a function's row.
struct Departure {
  Library library;
  std::string_view name;
  Typing typing;
  Kinds also_refused = 0;
};

constexpr Kinds kExact = kBooleans | kIntegers;

constexpr Departure kDepartures[] = {
    {Library::NumPy, "positive", Same, kBooleans},
    {Library::NumPy, "sign", Same, kBooleans},
    {Library::NumPy, "reciprocal", Numeric},
    {Library::NumPy, "conjugate", Numeric},
    {Library::NumPy, "deg2rad", Inexact, kComplexes},
    {Library::NumPy, "rad2deg", Inexact, kComplexes},
    {Library::NumPy, "arctan2", Inexact, kComplexes},
    {Library::NumPy, "logaddexp", Inexact, kComplexes},
    {Library::NumPy, "logaddexp2", Inexact, kComplexes},
    {Library::Torch, "positive", Same, kBooleans},
    {Library::Torch, "absolute", Real, kBooleans},
    {Library::Torch, "floor", Same, kBooleans},
    {Library::Torch, "ceil", Same, kBooleans},
    {Library::Torch, "trunc", Same, kBooleans},
    {Library::Torch, "rint", Same, kBooleans | kComplexes},
    {Library::Torch, "deg2rad", Inexact, kComplexes},
    {Library::Torch, "rad2deg", Inexact, kComplexes},
    {Library::Torch, "floor_divide", Same, kBooleans},
    {Library::Torch, "remainder", Same, kBooleans},
    {Library::Torch, "fmod", Same, kBooleans},
    {Library::Torch, "power", Same},
    {Library::Torch, "left_shift", Same, kBooleans},
    {Library::Torch, "right_shift", Same, kBooleans},
    {Library::Torch, "less", Predicate, kComplexes},
    {Library::Torch, "less_equal", Predicate, kComplexes},
    {Library::Torch, "greater", Predicate, kComplexes},
    {Library::Torch, "greater_equal", Predicate, kComplexes},
    {Library::Torch, "maximum", Same, kComplexes},
    {Library::Torch, "minimum", Same, kComplexes},
    {Library::Torch, "fmax", Same, kComplexes},
    {Library::Torch, "fmin", Same, kComplexes},
    {Library::Torch, "arctan2", Inexact, kComplexes},
    {Library::Torch, "hypot", Same, kExact},
    {Library::Torch, "logaddexp", Same, kExact},
    {Library::Torch, "logaddexp2", Same, kExact | kComplexes},
    {Library::Torch, "nextafter", Same, kExact},
    {Library::Torch, "igamma", Same, kExact},
    {Library::Torch, "igammac", Same, kExact},
    {Library::Torch, "heaviside", Same},
    {Library::Jax, "sign", Same, kBooleans},
    {Library::TensorFlow, "add", Same, kBooleans},
    {Library::TensorFlow, "multiply", Same, kBooleans},
    {Library::TensorFlow, "rint", Same},
    {Library::Mil, "rint", Same},
};

const Departure* departure_of(const Call& call, const Function& function) {
  for (const Departure& departure : kDepartures)
    if (departure.library == call.dialect().library && departure.name == function.name)
      return &departure;
  return nullptr;
}

DType integer_for_booleans(const Call& call) {
  const Library library = call.dialect().library;
  return library == Library::NumPy   ? DType::Int8
         : library == Library::Torch ? DType::Int64
                                     : DType::Int32;
}

}  // namespace

Kinds kinds_of(DType dtype) {
  if (dtype == DType::Bool) return kBooleans;
  return is_integer(dtype)   ? kIntegers
         : is_float(dtype)   ? kFloats
         : is_complex(dtype) ? kComplexes
                             : 0;
}

DType operand_dtype(Call& call, const Function& function, DType dtype) {
  const Kinds kind = kinds_of(dtype);
  // No library departs on real floats.
  const Departure* departure = kind == kFloats ? nullptr : departure_of(call, function);
  const Typing typing = departure != nullptr ? departure->typing : function.typing;
  Kinds refused = function.refused | (departure != nullptr ? departure->also_refused : 0);
  if (call.dialect().library == Library::TensorFlow && typing == Inexact) refused |= kExact;
  if ((refused & kind) != 0)
    call.fail(Fault::DtypeMismatch, "{} is not defined for {}", function.name, dtype);
  if ((kind & kExact) == 0) return dtype;
  switch (typing) {
    case Numeric:
      return dtype == DType::Bool ? integer_for_booleans(call) : dtype;
    case Quotient:
      if (call.dialect().library == Library::NumPy) return DType::Float64;
      [[fallthrough]];
    case Inexact:
    case InexactReal:
      return inexact_dtype(call, dtype);
    default:
      return dtype;
  }
}

DType result_dtype(const Function& function, DType operands) {
  if (function.typing == Predicate) return DType::Bool;
  return function.typing == Real || function.typing == InexactReal ? real_part_of(operands)
                                                                   : operands;
}

}  // namespace tsensor::ops
