// Questions about a tensor's axes, and the order in memory that PyTorch gives to copies.
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>

#include "runtime/op.hpp"
#include "runtime/ops/basic.hpp"
#include "runtime/ops/structure.hpp"

namespace tsensor::ops {
namespace {

Size element_count(Call& /*call*/, const Tensor& x) { return x.shape.element_count(); }

Size axis_position(Call& call, const Tensor& x, std::int64_t axis) {
  Shape shape = x.shape;
  call.axis(shape, axis);
  if (axis >= 0) return axis;
  return is_scalar_shape(shape) ? Size(0) : shape.rank() + axis;
}

Tensor loosen_strides(Call& /*call*/, const Tensor& x) {
  Tensor loose = x;
  loose.exact_strides = false;
  return loose;
}

/// The axes from the outermost in memory to the innermost, if the strides settle that.
std::optional<Integers> memory_order(const Tensor& x) {
  if (!x.exact_strides || x.shape.is_open()) return std::nullopt;
  const Shape strides(x.all_strides());
  Integers order(strides.sizes.size(), 0);
  std::iota(order.begin(), order.end(), 0);
  // Axes of size 1 can go anywhere.
  auto* const first = std::stable_partition(
      order.begin(), order.end(), [&](std::int64_t axis) { return x.shape.sizes[axis].is(1); });
  if (strides.is_concrete()) {
    const auto stride_of = [&](std::int64_t axis) { return strides.sizes[axis].number(); };
    std::ranges::stable_sort(first, order.end(), std::greater(), stride_of);
    const bool overlaps =
        std::ranges::adjacent_find(first, order.end(), {}, stride_of) != order.end() ||
        (first != order.end() && stride_of(order.back()) == 0);
    return overlaps ? std::nullopt : std::optional(order);
  }
  // Symbolic strides cannot be sorted, but without gaps each is the product of the sizes inside it.
  Size inside = 1;
  for (auto* last = order.end(); last != first; --last) {
    auto* const next = std::find_if(
        first, last, [&](std::int64_t axis) { return strides.sizes[axis].identical(inside); });
    if (next == last) return std::nullopt;
    inside = inside * x.shape.sizes[*next];
    std::iter_swap(next, last - 1);
  }
  return order;
}

Tensor ordered_like(Call& call, const Tensor& like, const Tensor& x) {
  if (!x.shape.is_open() && x.shape.listed() < 2) return x;
  if (like.exact_strides && like.is_contiguous() == Truth::Yes) return x;
  const std::optional<Integers> order = memory_order(like);
  if (!order || x.shape.is_open() || like.shape.listed() != x.shape.listed())
    return loosen_strides(call, x);
  Integers inverse = *order;
  for (int i = 0; i < x.shape.listed(); ++i) inverse[(*order)[i]] = i;
  return permute(call, copy_of(call, permute(call, x, *order)), inverse);
}

constexpr Op kInspectionOps[] = {
    declare<element_count>("element_count", "element_count(x): the product of the sizes."),
    declare<axis_position>("axis_position",
                           "axis_position(x, axis): the axis counted from 0, if x has it."),
    declare<loosen_strides>("loosen_strides",
                            "loosen_strides(x): x, where the library may choose other strides."),
    declare<ordered_like>("ordered_like",
                          "ordered_like(like, x): x, with its axes in the order "
                          "that those of `like` have in memory."),
};
const OpFamily kInspectionFamily(kInspectionOps);

}  // namespace
}  // namespace tsensor::ops
