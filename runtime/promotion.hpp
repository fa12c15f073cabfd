#pragma once

#include "runtime/call.hpp"

namespace tsensor {

/// The dtype that holds both, for two strong operands of known dtypes.
DType promote_types(Dialect::Promotion rules, DType left, DType right);

/// The strength of arithmetic on `inputs`, which promote to `dtype`.
Strength strength_of_result(const Call& call, const Inputs& inputs, DType dtype);

/// The float dtype that the dialect computes `exp` of this dtype in. Other dtypes stay as they are.
DType inexact_dtype(const Call& call, DType dtype);

/// Orders bool, integer, float and complex; signed and unsigned integers rank alike.
int category_of(DType dtype);

}  // namespace tsensor
