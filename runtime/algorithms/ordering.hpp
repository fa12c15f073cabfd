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

struct SortEntry {
  std::uint64_t key;
  std::int64_t index;
};

/// Sorts by key. The indices must be ascending, and stay so among equal keys.
void sort_entries(std::span<SortEntry> entries);

/// A quicker way when the positions are not wanted. `x` is row-major and has at least one axis.
bool can_sort_in_place(DType dtype);
void sort_rows_in_place(const Tensor& x);

}  // namespace tsensor::algorithms
