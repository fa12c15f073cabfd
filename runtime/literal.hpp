#pragma once

#include <optional>

#include "runtime/call.hpp"

/// Making tensors from Python's numbers and nested lists.
namespace tsensor {

/// Gives a row-major tensor of concrete shape uninitialised storage, whatever the mode. Throws
/// LimitExceeded past the memory limit.
void give_storage(const Call& call, Tensor& out);

/// A Python number as a 0-d tensor that promotes weakly.
Tensor python_scalar(Call& call, const Datum& number);
Tensor python_scalar(Call& call, double number);

/// A new tensor from a number, text, tensor or nested list, as `np.array` or `torch.tensor` makes
/// it. The dtype is inferred unless given.
Tensor from_literal(Call& call, const Datum& literal, std::optional<DType> dtype);

/// Fails as NumPy does when a Python integer is outside the range of an integer dtype.
void require_in_range(std::int64_t number, DType dtype);

}  // namespace tsensor
