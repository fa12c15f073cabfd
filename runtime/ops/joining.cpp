// Joining tensors, cutting them up, and repeating or padding their elements.
#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "runtime/literal.hpp"
#include "runtime/op.hpp"
#include "runtime/ops/basic.hpp"
#include "runtime/ops/structure.hpp"
#include "runtime/work.hpp"

namespace tsensor::ops {
namespace {

/// More parts than this come back as Unknown.
constexpr std::int64_t kMaxParts = 1 << 20;
constexpr std::int64_t kWorkPerPart = 8 * work::kVisit;

/// The parts' shapes with the same number of axes listed, closed if any of them is.
std::vector<Shape> aligned_shapes(Call& call, const Tensors& parts, std::string_view verb) {
  if (parts.empty()) call.fail(Fault::InvalidSize, "there is nothing to {}", verb);
  const auto closed =
      std::ranges::find_if(parts, [](const Tensor& part) { return !part.shape.is_open(); });
  int listed = 0;
  for (const Tensor& part : parts) listed = std::max(listed, part.shape.listed());
  std::vector<Shape> shapes;
  for (const Tensor& part : parts) {
    if (closed == parts.end()) {
      if (!part.shape.run.identical(parts[0].shape.run)) call.leave_undecided();
      shapes.push_back(call.require_min_rank(part.shape, listed, "a part"));
      continue;
    }
    const int rank = closed->shape.listed();
    if (part.shape.is_open() ? part.shape.listed() > rank : part.shape.listed() != rank)
      call.fail(Fault::RankMismatch, "cannot {} {} and {}: they differ in their number of axes",
                verb, closed->shape, part.shape);
    shapes.push_back(call.require_rank(part.shape, rank, "a part"));
  }
  return shapes;
}

/// The shape that all agree on, except along the axis at `free`.
Shape common_shape(Call& call, const std::vector<Shape>& shapes, int free, std::string_view verb) {
  Shape common = shapes.front();
  for (const Shape& shape : shapes) {
    for (int axis = 0; axis < shape.listed(); ++axis) {
      if (axis == free || shape[axis].identical(common[axis])) continue;
      const int shift = shape.is_open() ? shape.listed() : 0;
      if (free < 0) {
        common[axis] =
            call.require_equal(common[axis], shape[axis], Fault::SizeMismatch,
                               "cannot {} {} and {}: sizes {} and {} of axis {} differ", verb,
                               common, shape, common[axis], shape[axis], axis - shift);
      } else {
        common[axis] = call.require_equal(
            common[axis], shape[axis], Fault::SizeMismatch,
            "cannot {} {} and {} along axis {}: sizes {} and {} of axis {} differ", verb, common,
            shape, free - shift, common[axis], shape[axis], axis - shift);
      }
    }
  }
  return common;
}

/// Unlike in arithmetic, a part without axes counts as much as any other.
DType joined_dtype(Call& call, const Tensors& parts) {
  Tensors kinds;
  for (const Tensor& part : parts) {
    if (part.dtype == DType::String && call.dialect().library == Library::NumPy) return part.dtype;
    if (!kinds.empty() && kinds.back().dtype == part.dtype &&
        kinds.back().strength == part.strength)
      continue;
    kinds.push_back(part);
    kinds.back().shape = {1};
  }
  const bool is_plain = kinds.size() == 1 && kinds[0].strength != Strength::PythonScalar;
  return is_plain ? call.canonical(kinds[0].dtype) : call.promote(kinds);
}

Tensor joined(Call& call, const Tensors& parts, const Shape& shape, DType dtype, int axis) {
  Tensor out = call.shaped(shape, dtype, parts);
  out.exact_strides = std::ranges::all_of(
      parts, [](const Tensor& part) { return part.exact_strides && part.strides.empty(); });
  const bool mixes_text = std::ranges::any_of(parts, [&](const Tensor& part) {
    return (part.dtype == DType::String) != (dtype == DType::String);
  });
  if (mixes_text || !call.allocate(out, parts)) return out;
  Size start = 0;
  for (const Tensor& part : parts) {
    copy_elements(part, narrowed(out, shape, axis, start, part.shape[axis]));
    start = start + part.shape[axis];
  }
  return out;
}

/// PyTorch skips parts of shape (0,), so a part that may be one need not fit.
Tensors without_placeholders(Call& call, const Tensors& parts) {
  if (call.dialect().library != Library::Torch) return parts;
  const bool has_matrix =
      std::ranges::any_of(parts, [](const Tensor& part) { return part.shape.listed() > 1; });
  Tensors kept;
  for (const Tensor& part : parts) {
    const bool is_vector = !part.shape.is_open() && part.shape.listed() == 1;
    if (is_vector && has_matrix && equal(part.shape[0], 0) == Truth::Unknown) throw CannotTell{};
    if (!is_vector || !part.shape[0].is(0)) kept.push_back(part);
  }
  return kept;
}

Tensor concat(Call& call, const Tensors& given, std::int64_t axis) {
  const Tensors parts = without_placeholders(call, given);
  if (parts.empty() && !given.empty())
    return joined(call, given, {0}, joined_dtype(call, given), 0);
  for (const Tensor& part : parts)
    if (is_scalar_shape(part.shape))
      call.fail(Fault::RankMismatch, "cannot concatenate a tensor of shape (); stack adds an axis");
  std::vector<Shape> shapes = aligned_shapes(call, parts, "concatenate");
  std::optional<int> position;
  for (Shape& shape : shapes) position = call.axis(shape, axis);
  if (!position) {
    for (Shape& shape : shapes) shape = tail_after(shape, axis + 1);
    return call.shaped(common_shape(call, shapes, -1, "concatenate"), joined_dtype(call, given),
                       parts);
  }
  Shape shape = common_shape(call, shapes, *position, "concatenate");
  shape[*position] = 0;
  for (const Shape& part : shapes) shape[*position] = shape[*position] + part[*position];
  return joined(call, parts, shape.resolved(), joined_dtype(call, given), *position);
}

Tensor stack(Call& call, const Tensors& parts, std::int64_t axis) {
  const Shape common = common_shape(call, aligned_shapes(call, parts, "stack"), -1, "stack");
  Tensors slabs;
  for (const Tensor& part : parts)
    slabs.push_back(
        expand_dims(call, part.has_data() ? part : unplaced_view(part, common), {axis}));
  Shape shape = slabs.front().shape;
  const DType dtype = joined_dtype(call, parts);
  if (shape.is_open() && axis >= 0) return call.shaped(shape, dtype, parts);
  const auto position = static_cast<int>(axis < 0 ? axis + shape.listed() : axis);
  shape[position] = std::ssize(parts);
  Tensor out = joined(call, slabs, shape, dtype, position);
  out.exact_strides = parts.front().exact_strides && parts.front().strides.empty();
  return out;
}

Tensors split(Call& call, const Tensor& x, const Sizes& sizes, std::int64_t axis) {
  if (!work::afford(std::ssize(sizes) * kWorkPerPart)) throw CannotTell{};
  Shape shape = call.require_min_rank(x.shape, 1, "the tensor to split");
  const std::optional<int> position = call.axis(shape, axis);
  require_sizes(call, Shape(sizes));
  Tensors parts;
  Size start = 0;
  for (const Size size : sizes) {
    parts.push_back(position ? narrowed(x, shape, *position, start, size)
                             : unplaced_view(x, tail_after(shape, axis + 1)));
    start = start + size;
  }
  if (position)
    call.require_equal(shape[*position], start, Fault::UnevenSplit,
                       "cannot split axis {} of {} into {}: these add up to {}, not {}", axis,
                       shape, Shape(sizes), start, shape[*position]);
  return parts;
}

Datum unbind(Call& call, const Tensor& x, std::int64_t axis) {
  Shape shape = call.require_min_rank(x.shape, 1, "the tensor to take apart");
  const std::optional<int> position = call.axis(shape, axis);
  const std::optional<std::int64_t> count = position ? shape[*position].known() : std::nullopt;
  if (!count || *count > kMaxParts || !work::afford(*count * kWorkPerPart)) return Datum::unknown();
  Tensors parts;
  for (std::int64_t i = 0; i < *count; ++i) parts.push_back(index_along(call, x, axis, Size(i)));
  return parts;
}

/// The position that `at`, which may lie outside an axis of this size, takes its value from.
std::int64_t padding_source(std::string_view mode, std::int64_t at, std::int64_t size) {
  if (mode == "edge" || size == 1) return std::clamp<std::int64_t>(at, 0, size - 1);
  if (mode == "wrap") return floor_mod(at, size).number();
  const std::int64_t period = mode == "reflect" ? 2 * size - 2 : 2 * size;
  const std::int64_t phase = floor_mod(at, period).number();
  return phase < size ? phase : period - phase - (mode == "reflect" ? 0 : 1);
}

void fill_padded(Call& call, Tensor x, const Sizes& widths, std::string_view mode,
                 const Tensor& value, const Tensor& out) {
  Tensor inner = out;
  const int first = x.shape.listed() - static_cast<int>(widths.size() / 2);
  for (int axis = first; axis < x.shape.listed(); ++axis) {
    const Size before = widths[2 * (axis - first)].resolved();
    if (mode == "constant") {
      const Size skipped = max(-before, 0);
      const Size kept = max(min(x.shape[axis] - skipped, out.shape[axis] - max(before, 0)), 0);
      x = narrowed(x, x.shape, axis, skipped, kept);
      inner = narrowed(inner, inner.shape, axis, max(before, 0), kept);
      continue;
    }
    std::vector<std::int64_t> sources(out.shape[axis].number());
    for (std::int64_t i = 0; i < std::ssize(sources); ++i)
      sources[i] = padding_source(mode, i - before.number(), x.shape[axis].number());
    x = index_along(call, x, axis, index_vector(sources, x.library));
    if (!x.has_data()) return forget_data(out);
  }
  if (mode == "constant") copy_elements(stretched(value, out.shape), out);
  copy_elements(x, inner);
}

Tensor pad(Call& call, const Tensor& x, const Sizes& widths, const std::string& mode,
           const Datum& fill) {
  if (mode != "constant" && mode != "edge" && mode != "wrap" && mode != "reflect" &&
      mode != "symmetric")
    call.fail(Fault::InvalidArgument, "there is no padding mode \"{}\"", mode);
  if (widths.size() % 2 != 0)
    call.fail(Fault::InvalidArgument, "the widths {} do not come in pairs", Shape(widths));
  const auto count = static_cast<int>(widths.size() / 2);
  Shape shape = call.require_min_rank(x.shape, count, "the tensor to pad");
  for (int i = 0; i < count; ++i) {
    Size& size = shape[i - count];
    const Size added = widths[2 * i] + widths[2 * i + 1];
    if (mode != "constant" && size.is(0) && less(0, added) == Truth::Yes)
      call.fail(Fault::InvalidSize, "cannot extend an empty axis of {} in mode \"{}\"", x.shape,
                mode);
    if (less(size + added, 0) == Truth::Yes)
      call.fail(Fault::InvalidSize, "the widths {} remove more than all of {}", Shape(widths),
                x.shape);
    size = size + added;
  }
  const Tensor value = from_literal(call, fill.is(Datum::Kind::None) ? Size(0) : fill, x.dtype);
  Tensor out = call.shaped(shape.resolved(), x.dtype, {&x});
  out.exact_strides = x.exact_strides && x.strides.empty();
  const bool is_placed = Shape(widths).resolved().is_concrete() && is_scalar_shape(value.shape);
  if (is_placed && call.allocate(out, {&x, &value}) && !out.shape.element_count().is(0))
    fill_padded(call, x, widths, mode, value, out);
  return out;
}

Tensor tile(Call& call, const Tensor& x, const Sizes& counts) {
  require_sizes(call, Shape(counts));
  const auto named = static_cast<int>(counts.size());
  Shape shape = x.shape;
  while (shape.listed() < named) {
    if (shape.is_open()) shape = tail_after(shape, 0);
    shape.sizes.insert_at(0, shape.is_open() ? Size::unknown() : Size(1));
  }
  for (int i = 0; i < named; ++i) shape[i - named] = shape[i - named] * counts[i];
  Tensor out = call.result(shape.resolved(), x.dtype, {&x}, [&](Tensor& result) {
    if (result.shape.element_count().is(0)) return;
    const Tensor padded = stretched(x, call.broadcast(x.shape, Shape(Sizes(named, 1))));
    const Layout source(padded);
    Layout repeated;
    for (int axis = 0; axis < shape.listed(); ++axis) {
      const Size copies = floor_div(result.shape[axis], source.shape[axis]);
      if (!copies.is(1)) repeated.add(copies, 0);
      if (!source.shape[axis].is(1)) repeated.add(source.shape[axis], source.strides[axis]);
    }
    Tensor target = result;
    target.shape = repeated.shape;
    copy_elements(view_of(x, repeated), target);
  });
  out.exact_strides = true;
  return out;
}

Tensor repeat(Call& call, const Tensor& x, const Datum& repeats, std::int64_t axis) {
  Shape shape = call.require_min_rank(x.shape, 1, "the tensor to repeat");
  const std::optional<int> position = call.axis(shape, axis);
  if (!position) return call.shaped(tail_after(shape, axis + 1), x.dtype, {&x});
  const Size length = shape[*position];
  Tensor counts = from_literal(call, repeats, DType::Int64);
  counts.device = x.device;
  if (counts.shape.listed() > 1)
    call.fail(Fault::RankMismatch, "the counts must be one number or a vector, not {}",
              counts.shape);
  require_broadcastable(call, counts.shape, {length}, Fault::SizeMismatch, "match counts of shape",
                        "to an axis of shape");
  std::vector<std::int64_t> each;
  if (counts.has_data()) each = integers_of(call, counts);
  Size total = 0;
  for (const std::int64_t count : each) {
    if (count < 0 && !(length.is(0) && call.dialect().library == Library::NumPy))
      call.fail(Fault::InvalidSize, "cannot repeat an element {} times", count);
    total = total + count;
  }
  if (repeats.is(Datum::Kind::Int)) {
    total = repeats.integer * length;
  } else if (!counts.has_data()) {
    call.wants_data();
    total = Size::unknown();
  } else if (each.size() == 1) {
    total = total * length;
  }
  shape[*position] = total;
  return call.result(shape.resolved(), x.dtype, {&x, &counts}, [&](Tensor& out) {
    if (out.shape.element_count().is(0)) return;
    std::vector<std::int64_t> sources;
    for (std::int64_t i = 0; i < length.number(); ++i)
      sources.insert(sources.end(), each[each.size() == 1 ? 0 : i], i);
    out.storage = index_along(call, x, axis, index_vector(sources, x.library)).storage;
  });
}

constexpr Op kJoiningOps[] = {
    declare<concat>("concat", "concat(parts, axis): joins tensors end to end along an axis."),
    declare<stack>("stack", "stack(parts, axis): joins tensors of one shape along a new axis."),
    declare<split>("split", "split(x, sizes, axis): views of these sizes, which must add up."),
    declare<unbind>("unbind",
                    "unbind(x, axis): the slices along an axis; Unknown if their number is."),
    declare<pad>("pad",
                 "pad(x, widths, mode, value=0): widths holds before and after for each of the "
                 "last axes in order, and negative ones crop. The mode is 'constant', 'edge', "
                 "'wrap', 'reflect' or 'symmetric'."),
    declare<tile>("tile", "tile(x, counts): repeats the whole of x along each of the last axes."),
    declare<repeat>("repeat",
                    "repeat(x, counts, axis): repeats each slice along an axis, by one count or by "
                    "a vector of them."),
};
const OpFamily kJoiningFamily(kJoiningOps);

}  // namespace
}  // namespace tsensor::ops
