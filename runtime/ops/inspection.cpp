// Questions about a tensor's axes, and the order in memory that PyTorch gives to copies.
#include <algorithm>
#include <cstdint>
#include <numeric>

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

Tensor ordered_like(Call& call, const Tensor& like, const Tensor& x) {
  if (!x.shape.is_open() && x.shape.listed() < 2) return x;
  if (like.exact_strides && like.is_contiguous() == Truth::Yes) return x;
  const Shape strides(like.all_strides());
  if (!like.exact_strides || like.shape.is_open() || !strides.is_concrete() ||
      strides.listed() != x.shape.listed() || strides.element_count().is(0))
    return loosen_strides(call, x);
  Integers order(strides.sizes.size(), 0);
  std::iota(order.begin(), order.end(), 0);
  Integers inverse = order;
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::int64_t axis) { return strides.sizes[axis].number(); });
  for (int i = 0; i < strides.listed(); ++i) inverse[order[i]] = i;
  return permute(call, copy_of(call, permute(call, x, order)), inverse);
}

constexpr Op kOps[] = {
    declare<element_count>("element_count", "element_count(x): the product of the sizes."),
    declare<axis_position>("axis_position",
                           "axis_position(x, axis): the axis counted from 0, if x has it."),
    declare<loosen_strides>("loosen_strides",
                            "loosen_strides(x): x, where the library may choose other strides."),
    declare<ordered_like>("ordered_like",
                          "ordered_like(like, x): the row-major x, with its axes in the order "
                          "that those of `like` have in memory."),
};
const OpFamily kFamily(kOps);

}  // namespace
}  // namespace tsensor::ops
