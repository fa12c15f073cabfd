// Ops that keep the elements in order and regroup the axes.
#include <algorithm>
#include <cstdint>
#include <optional>

#include "runtime/op.hpp"
#include "runtime/ops/basic.hpp"
#include "runtime/ops/structure.hpp"

namespace tsensor::ops {
namespace {

/// The element counts of two shapes without the sizes that both have, so that what is left keeps
/// its origin where it is a single size.
std::pair<Size, Size> unshared_counts(Shape left, Shape right) {
  for (int i = left.listed() - 1; i >= 0; --i) {
    const Size size = left[i].resolved();
    const Size* twin = std::find_if(right.sizes.begin(), right.sizes.end(),
                                    [&](Size other) { return other.resolved().identical(size); });
    if (twin == right.sizes.end() || size.is(0)) continue;
    right.sizes.erase_at(twin - right.sizes.begin());
    left.sizes.erase_at(i);
  }
  if (left.run.identical(right.run)) left.run = right.run = 0;
  return {left.element_count(), right.element_count()};
}

/// The axis whose size is left for the reshape to work out.
std::optional<int> free_axis(Call& call, const Shape& from, const Shape& to) {
  std::optional<int> free;
  Integers doubtful;
  for (int axis = 0; axis < to.listed(); ++axis) {
    const Truth negative = less(to[axis], 0);
    if (negative == Truth::Unknown) doubtful.push_back(axis);
    if (negative != Truth::Yes) continue;
    if (free) call.fail(Fault::InvalidSize, "only one size of {} can be -1", to);
    if (less(to[axis], -1) == Truth::Yes && call.dialect().library != Library::NumPy)
      call.fail(Fault::InvalidSize, "the shape {} has a negative size", to);
    free = axis;
  }
  // An unknown integer may be -1, and comes to the same size either way.
  if (!free && doubtful.size() == 1 && from.is_concrete() && !from.element_count().is(0)) {
    call.leave_undecided();
    return static_cast<int>(doubtful[0]);
  }
  for (const std::int64_t axis : doubtful) assume(is_less(to.sizes[axis], 0), false);
  return free;
}

/// `to` with its -1 filled in, once it is known to hold the elements of `from`.
Shape regrouped(Call& call, const Shape& from, const Shape& to) {
  const std::optional<int> free = free_axis(call, from, to);
  if (!free) {
    const auto [has, needs] = unshared_counts(from, to);
    const Size count = from.element_count();
    if (count.is(0) && to.element_count().is(0)) return to;
    call.require_equal(has, needs, Fault::ReshapeMismatch,
                       "cannot reshape {} to {}: it has {} elements, not {}", from, to, count,
                       to.element_count());
    return to.resolved();
  }
  Shape shape = to;
  shape[*free] = 1;
  const Size given = shape.element_count();
  if (given.is(0))
    call.fail(Fault::ReshapeMismatch, "cannot reshape {} to {}: beside a 0, -1 could be any size",
              from, to);
  const auto [has, group] = unshared_counts(from, shape);
  shape[*free] = floor_div(has, group);
  call.require_equal(has, group * shape[*free], Fault::ReshapeMismatch,
                     "cannot reshape {} to {}: its {} elements do not divide by {}", from, to,
                     from.element_count(), given);
  return shape.resolved();
}

/// As `equal`, but sizes from annotations count as different unless they always agree.
Truth always_equal(Size left, Size right) {
  const Truth plainly = equal(left, right);
  const bool is_spelled = left.resolved().is_spelled() && right.resolved().is_spelled();
  return plainly == Truth::Unknown && is_spelled ? Truth::No : plainly;
}

/// Whether strides exist that show the elements of `x` in the shape of `view`, which gets them.
/// Each stretch of axes that are evenly spaced in memory has to become whole axes of the view.
Truth find_strides(const Tensor& x, Layout& view) {
  Layout old(x);
  for (int axis = old.shape.listed() - 1; axis >= 0; --axis)
    if (old.shape[axis].is(1)) old.erase(axis);
  view.strides.resize(view.shape.sizes.size(), 1);
  int next = view.shape.listed() - 1;
  for (int axis = old.shape.listed() - 1; axis >= 0;) {
    const Size step = old.strides[axis];
    Size count = old.shape[axis];
    for (--axis; axis >= 0; --axis) {
      const Truth continues = always_equal(old.strides[axis], count * step);
      if (continues == Truth::Unknown) return Truth::Unknown;
      if (continues == Truth::No) break;
      count = count * old.shape[axis];
    }
    Size taken = 1;
    Truth complete = Truth::No;
    while (complete == Truth::No && next >= 0 && less(count, taken) != Truth::Yes) {
      view.strides[next] = taken * step;
      taken = taken * view.shape[next--];
      complete = always_equal(taken, count);
    }
    if (complete == Truth::Yes) continue;
    // Were one of these sizes 1, the stretch might not end here.
    const bool is_firm = count.resolved().is_spelled() && axis >= 0 && old.shape[axis].is_spelled();
    return complete == Truth::No && is_firm ? Truth::No : Truth::Unknown;
  }
  return Truth::Yes;
}

enum class Copying : std::uint8_t { Allowed, Refused };

Tensor with_shape(Call& call, const Tensor& x, const Shape& shape, Copying copying) {
  const bool is_plain = x.strides.empty() || x.shape.element_count().is(0);
  if (is_plain && (!x.storage || shape.is_concrete())) {
    Tensor view = x;
    view.shape = shape;
    view.strides.clear();
    return view;
  }
  Layout layout;
  layout.shape = shape;
  const bool is_listed = !x.shape.is_open() && !shape.is_open() && !is_plain;
  const Truth viewable = is_listed ? find_strides(x, layout) : Truth::Unknown;
  if (viewable == Truth::Yes) return view_of(x, layout);
  if (copying == Copying::Refused) {
    if (viewable == Truth::No && x.exact_strides)
      call.fail(Fault::NonContiguousView,
                "cannot view {} as {}: its strides {} do not keep the elements in that order",
                x.shape, shape, Shape(x.strides));
    call.leave_undecided();
  }
  if (viewable == Truth::Unknown) return unplaced_view(x, shape);
  Tensor copy = copy_of(call, x);
  copy.shape = shape;
  copy.exact_strides = x.exact_strides;
  return copy;
}

Tensor view(Call& call, const Tensor& x, const Shape& shape) {
  return with_shape(call, x, regrouped(call, x.shape, shape), Copying::Refused);
}

Tensor flatten(Call& call, const Tensor& x, std::int64_t first, std::int64_t last) {
  if (first == 0 && last == -1)
    return with_shape(call, x, {x.shape.element_count()}, Copying::Allowed);
  Shape shape = is_scalar_shape(x.shape) ? Shape{1} : x.shape;
  call.axis(shape, last);
  const std::optional<int> from = call.axis(shape, first);
  const std::optional<int> to = call.axis(shape, last);
  if (!from || !to) {
    if (!to) return unplaced_view(x, tail_after(shape, last + 1));
    if (first >= kMaxRank) throw CannotTell{};
    Shape known = Shape::of_rank(static_cast<int>(first) + 1);
    for (int axis = *to + 1; axis < shape.listed(); ++axis) known.sizes.push_back(shape[axis]);
    return unplaced_view(x, known);
  }
  if (*from > *to)
    call.fail(Fault::AxisOutOfRange, "cannot flatten {} from axis {} back to axis {}", shape, first,
              last);
  for (int axis = *to; axis > *from; --axis) {
    shape[axis - 1] = shape[axis - 1] * shape[axis];
    shape.sizes.erase_at(axis);
  }
  return with_shape(call, x, shape, Copying::Allowed);
}

Tensor unflatten(Call& call, const Tensor& x, std::int64_t axis, const Sizes& sizes) {
  Shape shape = call.require_min_rank(x.shape, 1, "the tensor to unflatten");
  const std::optional<int> position = call.axis(shape, axis);
  if (!position) return unplaced_view(x, tail_after(shape, axis + 1));
  const Shape parts = regrouped(call, {shape[*position]}, Shape(sizes));
  shape.sizes.erase_at(*position);
  for (int i = 0; i < parts.listed(); ++i) shape.sizes.insert_at(*position + i, parts[i]);
  return with_shape(call, x, shape, Copying::Allowed);
}

Tensor contiguous(Call& call, const Tensor& x) {
  const Truth already = x.is_contiguous();
  if (already == Truth::Yes && x.exact_strides) return x;
  Tensor result = x.strides.empty() ? x : copy_of(call, x);
  result.exact_strides = true;
  return result;
}

Tensor bitcast(Call& call, const Tensor& x, DType dtype) {
  const bool is_known = dtype != DType::Unknown && x.dtype != DType::Unknown;
  if (!is_known || dtype == DType::String || x.dtype == DType::String) {
    Tensor view = unplaced_view(x, Shape::unknown());
    view.dtype = dtype;
    return view;
  }
  const auto from = static_cast<std::int64_t>(item_size(x.dtype));
  const auto to = static_cast<std::int64_t>(item_size(dtype));
  Tensor view = x;
  if (from != to) {
    Shape shape = call.require_min_rank(x.shape, 1, "a tensor viewed with another item size");
    const Size bytes = shape[-1] * from;
    call.require(is_equal(floor_mod(bytes, to), 0), Fault::ReshapeMismatch,
                 "cannot view {} of {} as {}: a row has {} bytes, which do not divide by {}", shape,
                 x.dtype, dtype, bytes, to);
    shape[-1] = floor_div(bytes, to);
    const bool is_aligned = x.strides.empty() && x.offset * from % to == 0;
    if (!is_aligned) view = unplaced_view(x, shape);
    view.shape = shape;
    view.offset = view.offset * from / to;
  }
  // Kernels rely on a bool being 0 or 1.
  if (dtype == DType::Bool && x.dtype != DType::Bool) view = unplaced_view(view, view.shape);
  view.dtype = dtype;
  return view;
}

constexpr Op kReshapeOps[] = {
    declare<reshape>("reshape", "reshape(x, shape): a view or else a copy. One size may be -1."),
    declare<view>("view", "view(x, shape): as reshape, but fails where that would have to copy."),
    declare<flatten>("flatten", "flatten(x, first, last): merges those axes and the ones between."),
    declare<unflatten>("unflatten", "unflatten(x, axis, sizes): splits one axis into several."),
    declare<contiguous>("contiguous", "contiguous(x): x if it is row-major, or else a copy."),
    declare<copy_of>("copy", "copy(x): a row-major copy."),
    declare<bitcast>("bitcast",
                     "bitcast(x, dtype): the same bytes as another dtype; the last axis scales."),
};
const OpFamily kReshapeFamily(kReshapeOps);

}  // namespace

Tensor reshape(Call& call, const Tensor& x, const Shape& shape) {
  return with_shape(call, x, regrouped(call, x.shape, shape), Copying::Allowed);
}

}  // namespace tsensor::ops
