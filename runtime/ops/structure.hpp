#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "runtime/call.hpp"

/// What the ops that only move or re-address elements share.
namespace tsensor::ops {

// layout.cpp

/// A tensor's axes while a view of it is being worked out.
struct Layout {
  Shape shape;
  /// One for each listed axis.
  Sizes strides;
  /// From the first element of the tensor viewed.
  Size offset = 0;

  Layout() = default;
  /// `listed` is the shape of `x`, perhaps with more of its axes listed.
  Layout(const Tensor& x, const Shape& listed);
  explicit Layout(const Tensor& x) : Layout(x, x.shape) {}

  void add(Size size, Size stride);
  void insert(int axis, Size size, Size stride);
  void erase(int axis);
};

/// The view of `x` with this layout. It has data only if the layout is all numbers.
Tensor view_of(const Tensor& x, const Layout& layout);
/// A view of `x` of which only the shape is known.
Tensor unplaced_view(const Tensor& x, const Shape& shape);
/// A row-major copy.
Tensor copy_of(Call& call, const Tensor& x);
/// Gives up the values of everything that shares memory with `x`.
void forget_data(const Tensor& x);

inline bool is_scalar_shape(const Shape& shape) { return !shape.is_open() && shape.listed() == 0; }
/// What is left of an open shape when something unknown happens to its first `count` axes.
Shape tail_after(const Shape& shape, std::int64_t count);
/// The offset of each element of the axes from `first` up to `last`, in row-major order.
std::vector<std::int64_t> element_offsets(const Layout& layout, int first, int last);
/// A vector of indices with data whatever the mode, for kernels that are built on indexing.
Tensor index_vector(const std::vector<std::int64_t>& indices, Library library);
/// The elements of a tensor with data, as integers.
std::vector<std::int64_t> integers_of(Call& call, const Tensor& x);

/// Requires `from` to broadcast to `to`. The message is "cannot VERB from PREPOSITION to".
void require_broadcastable(Call& call, const Shape& from, const Shape& to, Fault fault,
                           std::string_view verb, std::string_view preposition);
/// Requires that no size is negative.
void require_sizes(Call& call, const Shape& shape);

// views.cpp

/// `x` seen with this shape, which it is known to broadcast to.
Tensor stretched(const Tensor& x, const Shape& shape);
Tensor expand_dims(Call& call, const Tensor& x, const Integers& axes);
/// `length` elements from `start` along a listed axis. Nothing is checked.
Tensor narrowed(const Tensor& x, const Shape& listed, int axis, Size start, Size length);

// indexing.cpp

/// `x[:, ..., :, item]`, with `item` at this axis.
Tensor index_along(Call& call, const Tensor& x, std::int64_t axis, const Datum& item);
/// `x[index] = combine(x[index], value)`, once for each time that an element is named. `combine`
/// is a binary op, or empty for a plain store. Writes even to an immutable tensor.
void combine_into(Call& call, const Tensor& x, const Datum& index, const Tensor& value,
                  std::string_view combine);

}  // namespace tsensor::ops
