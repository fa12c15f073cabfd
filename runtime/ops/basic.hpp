#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/call.hpp"

/// The ops that other families, and the evaluator's operators, are built from.
namespace tsensor::ops {

/// Applies a row of the elementwise tables, which go by NumPy's names (`exp`, `floor_divide`).
Tensor unary(Call& call, std::string_view name, const Tensor& x);
Tensor binary(Call& call, std::string_view name, const Tensor& left, const Tensor& right);
Tensor matmul(Call& call, const Tensor& left, const Tensor& right);

/// `x` itself if it has this dtype, otherwise a converted copy.
Tensor cast(Call& call, const Tensor& x, DType dtype);
/// `x` as a row-major tensor of this dtype, copied only if need be. How kernels get plain arrays;
/// it copies whatever the mode, and requires data.
Tensor packed(Call& call, const Tensor& x, DType dtype);
/// Copies and converts between two tensors with data and the same shape, whatever their strides.
void copy_elements(const Tensor& from, const Tensor& to);

/// A view where the strides allow it, otherwise a copy. One size may be -1.
Tensor reshape(Call& call, const Tensor& x, const Shape& shape);
Tensor permute(Call& call, const Tensor& x, const Integers& axes);
Tensor broadcast_to(Call& call, const Tensor& x, const Shape& shape);

/// `x[index]`, basic and advanced.
Tensor index(Call& call, const Tensor& x, const Datum& index);
/// `x[index] = value`.
void store(Call& call, const Tensor& x, const Datum& index, const Datum& value);
/// Writes an op's result into `target` for `+=`, `add_` and `out=`: the result must broadcast to
/// the target's shape and cast to its dtype within the dialect's rules.
void write_back(Call& call, const Tensor& target, const Tensor& result);

}  // namespace tsensor::ops
