#include <algorithm>
#include <memory>

#include "runtime/ops/basic.hpp"
#include "runtime/ops/structure.hpp"

namespace tsensor::ops {
namespace {

Sizes row_major_strides(const Shape& shape) {
  Tensor plain;
  plain.shape = shape;
  return plain.all_strides();
}

bool all_identical(const Sizes& left, const Sizes& right) {
  return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                    [](Size a, Size b) { return a.identical(b); });
}

/// A size from an annotation has to fit for all its values, so it does not count as possibly 1.
bool may_be_one(Size size) { return !size.is_spelled() && equal(size, 1) != Truth::No; }

}  // namespace

Layout::Layout(const Tensor& x, const Shape& listed)
    : shape(listed),
      strides(x.strides.size() == listed.sizes.size() ? x.strides : row_major_strides(listed)) {}

void Layout::add(Size size, Size stride) {
  shape.sizes.push_back(size);
  strides.push_back(stride);
}

void Layout::insert(int axis, Size size, Size stride) {
  shape.sizes.insert_at(axis, size);
  strides.insert_at(axis, stride);
}

void Layout::erase(int axis) {
  shape.sizes.erase_at(axis);
  strides.erase_at(axis);
}

Tensor unplaced_view(const Tensor& x, const Shape& shape) {
  Tensor view = x;
  view.shape = shape;
  view.strides.clear();
  view.exact_strides = false;
  view.offset = 0;
  if (view.storage) view.aliased = std::move(view.storage);
  return view;
}

Tensor view_of(const Tensor& x, const Layout& layout) {
  if (layout.shape.listed() > kMaxRank && x.library == Library::NumPy)
    throw OpFailure{Fault::RankMismatch, fmt::format("an array has at most {} axes, not {}",
                                                     kMaxRank, layout.shape.listed())};
  if (layout.shape.is_open() || layout.shape.listed() > kMaxRank)
    return unplaced_view(x, layout.shape.is_open() ? layout.shape : Shape::unknown());
  Tensor view = x;
  view.shape = layout.shape.resolved();
  view.strides = Shape(layout.strides).resolved().sizes;
  const std::optional<std::int64_t> offset = layout.offset.known();
  if (offset && view.shape.is_concrete() && Shape(view.strides).is_concrete()) {
    if (!view.shape.element_count().is(0)) view.offset += *offset;
  } else if (view.storage) {
    view.aliased = std::move(view.storage);
  }
  if (all_identical(view.strides, row_major_strides(view.shape))) view.strides.clear();
  return view;
}

Tensor copy_of(Call& call, const Tensor& x) {
  Tensor copy = call.result(x.shape, x.dtype, {&x}, [&](Tensor& out) { copy_elements(x, out); });
  copy.exact_strides = true;
  if (x.strength == Strength::Weak) copy.strength = Strength::Weak;
  return copy;
}

void forget_data(const Tensor& x) {
  if (x.storage) x.storage->forget();
  if (x.aliased) x.aliased->forget();
}

Shape tail_after(const Shape& shape, std::int64_t count) {
  Shape tail = Shape::unknown();
  for (std::int64_t axis = count; axis < shape.listed(); ++axis)
    tail.sizes.push_back(shape.sizes[axis]);
  return tail;
}

std::vector<std::int64_t> element_offsets(const Layout& layout, int first, int last) {
  std::vector<std::int64_t> offsets = {0};
  for (int axis = last - 1; axis >= first; --axis) {
    const std::size_t block = offsets.size();
    const std::int64_t stride = layout.strides[axis].number();
    offsets.resize(block * layout.shape[axis].number());
    for (std::size_t i = block; i < offsets.size(); ++i) offsets[i] = offsets[i - block] + stride;
  }
  return offsets;
}

Tensor index_vector(const std::vector<std::int64_t>& indices, Library library) {
  Tensor vector;
  vector.shape = {static_cast<std::int64_t>(indices.size())};
  vector.dtype = DType::Int64;
  vector.library = library;
  vector.storage = std::make_shared<Storage>(indices.size() * sizeof(std::int64_t));
  std::copy(indices.begin(), indices.end(), vector.data<std::int64_t>());
  return vector;
}

std::vector<std::int64_t> integers_of(Call& call, const Tensor& x) {
  const Tensor plain = packed(call, x, DType::Int64);
  const std::int64_t* first = plain.data<std::int64_t>();
  return {first, first + x.shape.element_count().number()};
}

void require_broadcastable(Call& call, const Shape& from, const Shape& to, Fault fault,
                           std::string_view verb, std::string_view preposition) {
  if (!to.is_open() && from.listed() > to.listed())
    call.fail(fault, "cannot {} {} {} {}, which has fewer axes", verb, from, preposition, to);
  if (from.is_open() ? !from.run.identical(to.run) : from.listed() > to.listed())
    call.leave_undecided();
  for (int axis = -1; axis >= -std::min(from.listed(), to.listed()); --axis) {
    const Size size = from[axis].resolved();
    if (size.is(1) || size.identical(to[axis].resolved())) continue;
    if (may_be_one(size)) {
      call.leave_undecided();
    } else {
      call.require_equal(size, to[axis], fault, "cannot {} {} {} {}: sizes {} and {} differ", verb,
                         from, preposition, to, size, to[axis]);
    }
  }
}

void require_sizes(Call& call, const Shape& shape) {
  for (const Size size : shape.sizes) {
    if (less(size, 0) == Truth::Yes)
      call.fail(Fault::InvalidSize, "the shape {} has a negative size", shape);
    assume(is_less(size, 0), false);
  }
}

}  // namespace tsensor::ops
