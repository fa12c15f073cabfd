#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/call.hpp"

namespace tsensor::algorithms {

/// Integers that compare as the elements of `tensors` do, one tensor after another and in row-major
/// order. NaN is the largest value, and complex numbers go by their real parts first. The tensors
/// must have data, which is compared as `dtype`.
std::vector<std::uint64_t> order_keys(Call& call, const Inputs& tensors, DType dtype);

/// Fills `positions` with those of as many `keys`, in the order of the keys, and else ascending.
/// `spare` has room for as many.
void sort_positions(const std::uint64_t* keys, std::span<std::int64_t> positions,
                    std::int64_t* spare);

/// A quicker way when the positions are not wanted. `x` is row-major and has at least one axis.
bool can_sort_in_place(DType dtype);
void sort_rows_in_place(const Tensor& x);

}  // namespace tsensor::algorithms
