// Ops that show the same elements under other axes.
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

#include "runtime/op.hpp"
#include "runtime/ops/basic.hpp"
#include "runtime/ops/structure.hpp"

namespace tsensor::ops {
namespace {

/// The positions of distinct axes, or nothing if one of them has none (see `Call::axis`).
std::optional<Integers> positions_of(Call& call, Shape& shape, const Integers& axes) {
  // Listing more axes moves the others, so all are listed before any position is taken.
  for (const std::int64_t axis : axes) call.axis(shape, axis);
  Integers positions;
  for (const std::int64_t axis : axes) {
    const std::optional<int> position = call.axis(shape, axis);
    if (!position) return std::nullopt;
    if (std::ranges::count(positions, *position) != 0)
      call.fail(Fault::InvalidArgument, "axis {} of {} is named twice", axis, shape);
    positions.push_back(*position);
  }
  return positions;
}

/// What is left of an open shape when something unknown happens at these axes.
Shape untouched_tail(const Shape& shape, const Integers& axes) {
  std::int64_t touched = 0;
  for (const std::int64_t axis : axes)
    touched = std::max(touched, (axis < 0 ? axis + shape.listed() : axis) + 1);
  return tail_after(shape, touched);
}

Tensor reordered(const Tensor& x, const Shape& listed, const Integers& order) {
  const Layout old(x, listed);
  Layout layout;
  layout.shape.run = listed.run;
  for (const std::int64_t axis : order) layout.add(old.shape.sizes[axis], old.strides[axis]);
  return view_of(x, layout);
}

Integers axes_up_to(int count) {
  Integers axes(count, 0);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Tensor reverse_axes(Call& /*call*/, const Tensor& x) {
  if (x.shape.is_open()) return unplaced_view(x, Shape::unknown());
  Integers order = axes_up_to(x.shape.listed());
  std::ranges::reverse(order);
  return reordered(x, x.shape, order);
}

Tensor swap_axes(Call& call, const Tensor& x, std::int64_t first, std::int64_t second) {
  Shape shape = x.shape;
  call.axis(shape, second);
  const std::optional<int> one = call.axis(shape, first);
  const std::optional<int> other = call.axis(shape, second);
  if (!one || !other) return unplaced_view(x, untouched_tail(shape, {first, second}));
  if (*one == *other) return x;
  Integers order = axes_up_to(shape.listed());
  std::swap(order[*one], order[*other]);
  return reordered(x, shape, order);
}

Tensor move_axes(Call& call, const Tensor& x, const Integers& sources, const Integers& targets) {
  if (sources.size() != targets.size())
    call.fail(Fault::InvalidArgument, "cannot move {} axes of {} to {} places", sources.size(),
              x.shape, targets.size());
  Shape shape = x.shape;
  positions_of(call, shape, targets);
  const std::optional<Integers> from = positions_of(call, shape, sources);
  const std::optional<Integers> to = positions_of(call, shape, targets);
  if (!from || !to) return unplaced_view(x, Shape::unknown());
  if (is_scalar_shape(shape)) return x;
  Integers order(shape.sizes.size(), -1);
  for (std::size_t i = 0; i < from->size(); ++i) order[(*to)[i]] = (*from)[i];
  for (int axis = 0; axis < shape.listed(); ++axis)
    if (std::ranges::count(*from, axis) == 0) *std::ranges::find(order, -1) = axis;
  return reordered(x, shape, order);
}

Tensor squeeze(Call& call, const Tensor& x, const std::optional<Integers>& axes, bool strict) {
  if (!axes && x.shape.is_open()) return unplaced_view(x, Shape::unknown());
  Shape shape = x.shape;
  const Integers named = axes.value_or(axes_up_to(shape.listed()));
  std::optional<Integers> positions = positions_of(call, shape, named);
  if (!positions) return unplaced_view(x, untouched_tail(shape, named));
  if (is_scalar_shape(shape)) return x;
  std::ranges::sort(*positions, std::greater());
  Layout layout(x, shape);
  for (const std::int64_t position : *positions) {
    const auto axis = static_cast<int>(position);
    if (axes && strict)
      call.require_equal(shape[axis], 1, Fault::SizeMismatch,
                         "cannot squeeze axis {} of {}: its size is {}, not 1",
                         shape.is_open() ? axis - shape.listed() : axis, shape, shape[axis]);
    const Truth goes = axes && strict ? Truth::Yes : equal(shape[axis], 1);
    if (goes == Truth::Yes) layout.erase(axis);
    if (goes == Truth::Unknown) return unplaced_view(x, tail_after(layout.shape, axis + 1));
  }
  return view_of(x, layout);
}

Tensor expand(Call& call, const Tensor& x, const Shape& sizes) {
  Shape shape = sizes;
  for (int axis = -1; axis >= -shape.listed(); --axis) {
    const Truth keeps = equal(shape[axis], -1);
    const bool exists = -axis <= x.shape.listed();
    if (keeps == Truth::No || (!exists && !x.shape.is_open())) continue;
    if (keeps == Truth::Unknown && exists && x.shape[axis].is(1)) continue;
    const bool is_kept = exists && (keeps == Truth::Yes || equal(x.shape[axis], 1) == Truth::No);
    shape[axis] = is_kept ? x.shape[axis] : Size::unknown();
  }
  return broadcast_to(call, x, shape);
}

Shape broadcast_shapes(Call& call, const Shape& left, const Shape& right) {
  require_sizes(call, left);
  require_sizes(call, right);
  return call.broadcast(left, right);
}

Tensor as_strided(Call& call, const Tensor& x, const Sizes& sizes, const Sizes& strides,
                  std::optional<Size> offset) {
  Layout layout;
  layout.shape = Shape(sizes);
  layout.strides = strides;
  if (offset) layout.offset = *offset - x.offset;
  require_sizes(call, layout.shape);
  if (sizes.size() != strides.size())
    call.fail(Fault::RankMismatch, "the shape {} and the strides {} differ in length", layout.shape,
              Shape(strides));
  Size lowest = layout.offset + x.offset;
  Size highest = lowest;
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    const Size reach = (sizes[axis] - 1) * strides[axis];
    lowest = lowest + min(reach, 0);
    highest = highest + max(reach, 0);
  }
  Tensor view = view_of(x, layout);
  if (layout.shape.element_count().is(0)) return view;
  if (!x.has_data()) call.wants_data();
  if (!view.has_data()) return view;
  const auto held = static_cast<std::int64_t>(x.storage->size() / item_size(x.dtype));
  if (x.exact_strides && less(lowest, 0) == Truth::No && less(highest, held) == Truth::Yes)
    return view;
  // NumPy reads whatever lies beyond the array.
  if (x.exact_strides && call.dialect().library != Library::NumPy)
    call.fail(Fault::IndexOutOfRange,
              "the shape {} with strides {} reaches element {}, but the storage holds {}",
              layout.shape, Shape(strides), highest, held);
  return unplaced_view(x, layout.shape);
}

Tensor diagonal(Call& call, const Tensor& x, Size offset, std::int64_t first, std::int64_t second) {
  Shape shape = x.shape;
  if (!call.dialect().scalars_have_an_axis)
    shape = call.require_min_rank(shape, 2, "a tensor with a diagonal");
  const std::optional<Integers> axes = positions_of(call, shape, {first, second});
  if (!axes) return unplaced_view(x, Shape::unknown());
  Layout layout(x, shape);
  const auto row = static_cast<int>((*axes)[0]);
  const auto column = static_cast<int>((*axes)[1]);
  const Size down = max(-offset, 0);
  const Size across = max(offset, 0);
  layout.offset = down * layout.strides[row] + across * layout.strides[column];
  layout.add(max(min(shape[row] - down, shape[column] - across), 0),
             layout.strides[row] + layout.strides[column]);
  layout.erase(std::max(row, column));
  layout.erase(std::min(row, column));
  return view_of(x, layout);
}

Tensor unfold(Call& call, const Tensor& x, std::int64_t axis, Size window, Size step) {
  Shape shape = x.shape;
  const std::optional<int> position = call.axis(shape, axis);
  call.require(is_less(0, step), Fault::InvalidArgument, "the step must be positive, not {}", step);
  call.require(is_less(-1, window), Fault::InvalidSize, "a window cannot have size {}", window);
  if (!position) {
    shape = tail_after(shape, axis + 1);
    shape.sizes.push_back(window);
    return unplaced_view(x, shape);
  }
  const Size length = is_scalar_shape(shape) ? Size(1) : shape[*position];
  call.require(is_less(window, length + 1), Fault::InvalidSize,
               "a window of {} does not fit in axis {} of {}", window, axis, shape);
  Layout layout(x, shape);
  if (is_scalar_shape(shape)) {
    layout.add(window, 1);
    return view_of(x, layout);
  }
  layout.add(window, layout.strides[*position]);
  layout.shape[*position] = floor_div(length - window, step) + 1;
  layout.strides[*position] = layout.strides[*position] * step;
  return view_of(x, layout);
}

Tensor flip(Call& call, const Tensor& x, const std::optional<Integers>& axes) {
  Shape shape = x.shape;
  const std::optional<Integers> positions =
      axes ? positions_of(call, shape, *axes) : axes_up_to(shape.listed());
  if (!positions) return unplaced_view(x, shape);
  if (is_scalar_shape(shape)) return x;
  Layout layout(x, shape);
  for (const std::int64_t axis : *positions) {
    layout.offset = layout.offset + (shape.sizes[axis] - 1) * layout.strides[axis];
    layout.strides[axis] = -layout.strides[axis];
  }
  return view_of(x, layout);
}

Tensor narrow(Call& call, const Tensor& x, std::int64_t axis, Size start, Size length) {
  Shape shape = call.require_min_rank(x.shape, 1, "the tensor to narrow");
  const std::optional<int> position = call.axis(shape, axis);
  call.require(is_less(-1, length), Fault::InvalidSize, "cannot take {} elements", length);
  if (!position) return unplaced_view(x, tail_after(shape, axis + 1));
  const Size size = shape[*position];
  const Size first = start + is_less(start, 0) * size;
  call.require(is_less(-1, first) * is_less(first + length, size + 1), Fault::IndexOutOfRange,
               "cannot take {} elements from {} along axis {} of {}", length, start, axis, shape);
  return narrowed(x, shape, *position, first, length);
}

Datum strides(Call& /*call*/, const Tensor& x) {
  if (x.shape.is_open()) return Datum::unknown();
  if (x.exact_strides) return Shape(x.all_strides());
  Shape unknown;
  for (int axis = 0; axis < x.shape.listed(); ++axis)
    unknown.sizes.push_back(Size::unknown_integer());
  return unknown;
}

Truth is_contiguous(Call& /*call*/, const Tensor& x) {
  return x.exact_strides ? x.is_contiguous() : Truth::Unknown;
}

Size storage_offset(Call& /*call*/, const Tensor& x) {
  return x.has_data() && x.exact_strides ? Size(x.offset) : Size::unknown();
}

Truth shares_memory(Call& call, const Tensor& left, const Tensor& right) {
  if (!left.has_data() || !right.has_data()) {
    call.wants_data();
    return Truth::Unknown;
  }
  if (left.storage != right.storage) return Truth::No;
  if (left.dtype != right.dtype) return Truth::Unknown;
  std::vector<bool> used(left.storage->size() / item_size(left.dtype));
  for (const std::int64_t at : element_offsets(Layout(left), 0, left.shape.listed()))
    used[left.offset + at] = true;
  return truth_of(std::ranges::any_of(element_offsets(Layout(right), 0, right.shape.listed()),
                                      [&](std::int64_t at) { return used[right.offset + at]; }));
}

constexpr Op kViewsOps[] = {
    declare<permute>("permute", "permute(x, axes): the axes in that order."),
    declare<reverse_axes>("reverse_axes", "reverse_axes(x): the axes in the opposite order."),
    declare<swap_axes>("swap_axes", "swap_axes(x, first, second): exchanges two axes."),
    declare<move_axes>("move_axes", "move_axes(x, sources, targets): moves axes to new places."),
    declare<squeeze>("squeeze",
                     "squeeze(x, axes, strict): drops those axes, or for None all, that have size "
                     "1. If strict, a named axis of another size is an error."),
    declare<expand_dims>(
        "expand_dims", "expand_dims(x, axes): adds axes of size 1 at those places of the result."),
    declare<broadcast_to>("broadcast_to", "broadcast_to(x, shape): repeats x without copying."),
    declare<expand>("expand", "expand(x, sizes): as broadcast_to, where -1 keeps a size."),
    declare<broadcast_shapes>("broadcast_shapes",
                              "broadcast_shapes(left, right): the shape that both broadcast to."),
    declare<as_strided>("as_strided",
                        "as_strided(x, sizes, strides, offset=None): any view of x's storage, "
                        "counted in elements."),
    declare<diagonal>("diagonal",
                      "diagonal(x, offset, first, second): a diagonal of two axes, placed last."),
    declare<unfold>("unfold",
                    "unfold(x, axis, window, step): sliding windows, whose axis is placed last."),
    declare<flip>("flip", "flip(x, axes): a view that runs backwards along axes, or for None all."),
    declare<narrow>("narrow", "narrow(x, axis, start, length): a slice that has to fit."),
    declare<strides>("strides", "strides(x): the step along each axis, in elements."),
    declare<is_contiguous>("is_contiguous", "is_contiguous(x): whether x is row-major."),
    declare<storage_offset>("storage_offset", "storage_offset(x): where x starts in its storage."),
    declare<shares_memory>("shares_memory", "shares_memory(a, b): whether an element is in both."),
};
const OpFamily kViewsFamily(kViewsOps);

}  // namespace

Tensor permute(Call& call, const Tensor& x, const Integers& axes) {
  const auto rank = static_cast<int>(axes.size());
  if (x.shape.is_open() ? x.shape.listed() > rank : x.shape.listed() != rank)
    call.fail(Fault::RankMismatch, "the order {} names {} {}, but {} has {}", Shape::of(axes), rank,
              rank == 1 ? "axis" : "axes", x.shape,
              x.shape.is_open() ? "more" : std::to_string(x.shape.listed()));
  Shape shape = call.require_rank(x.shape, rank, "the tensor to permute");
  return reordered(x, shape, positions_of(call, shape, axes).value_or(Integers()));
}

Tensor expand_dims(Call& call, const Tensor& x, const Integers& axes) {
  const auto added = static_cast<std::int64_t>(axes.size());
  Shape shape = x.shape;
  for (const std::int64_t axis : axes) {
    if (!shape.is_open()) break;
    if (axis >= 0 || axis < -kMaxRank)
      return unplaced_view(x, added == 1 && axis >= 0 ? tail_after(shape, axis) : Shape::unknown());
    shape = call.require_min_rank(shape, static_cast<int>(-axis - added), "the tensor to expand");
  }
  const std::int64_t rank = shape.listed() + added;
  Integers positions;
  for (const std::int64_t axis : axes) {
    if (axis < -rank || axis >= rank)
      call.fail(Fault::AxisOutOfRange, "cannot add axis {} to {}: the places are {} to {}", axis,
                shape, -rank, rank - 1);
    positions.push_back(axis < 0 ? axis + rank : axis);
    if (std::ranges::count(positions, positions.back()) > 1)
      call.fail(Fault::InvalidArgument, "the new axis {} of {} is named twice", axis, shape);
  }
  std::ranges::sort(positions);
  Layout layout(x, shape);
  for (const std::int64_t position : positions) {
    const auto axis = static_cast<int>(position);
    const bool is_last = axis == layout.shape.listed();
    layout.insert(axis, 1, is_last ? Size(1) : layout.shape[axis] * layout.strides[axis]);
  }
  return view_of(x, layout);
}

Tensor stretched(const Tensor& x, const Shape& shape) {
  if (x.shape.is_open() || shape.is_open()) return unplaced_view(x, shape);
  const Layout old(x);
  Layout layout;
  const int added = shape.listed() - x.shape.listed();
  for (int axis = 0; axis < shape.listed(); ++axis) {
    const Truth kept = axis < added ? Truth::No : equal(x.shape[axis - added], shape[axis]);
    if (kept == Truth::Unknown && !x.shape[axis - added].is(1)) return unplaced_view(x, shape);
    layout.add(shape[axis], kept == Truth::Yes ? old.strides[axis - added] : Size(0));
  }
  return view_of(x, layout);
}

Tensor broadcast_to(Call& call, const Tensor& x, const Shape& shape) {
  require_sizes(call, shape);
  require_broadcastable(call, x.shape, shape, Fault::BroadcastMismatch, "broadcast", "to");
  Tensor view = stretched(x, shape);
  // A large view of a few elements would otherwise be computed with in static mode.
  if (view.storage && !call.environment().computes_all && !is_integer(view.dtype) &&
      less(Environment::kStaticElements, view.shape.element_count()) != Truth::No)
    view.aliased = std::move(view.storage);
  return view;
}

Tensor narrowed(const Tensor& x, const Shape& listed, int axis, Size start, Size length) {
  Layout layout(x, listed);
  layout.shape[axis] = length;
  layout.offset = start * layout.strides[axis];
  return view_of(x, layout);
}

}  // namespace tsensor::ops
