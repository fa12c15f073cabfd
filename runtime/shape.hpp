#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "runtime/size.hpp"
#include "runtime/small_vector.hpp"

namespace tsensor {

inline constexpr int kMaxRank = 64;

using Sizes = SmallVector<Size, 5>;
using Integers = SmallVector<std::int64_t, 6>;

/// The sizes of a tensor's axes, perhaps after an unknown run of leading axes: `(..., 256)`.
/// A shape with such a run is open; a shape that is only a run is unknown altogether.
struct Shape {
  /// The axes after the run.
  Sizes sizes;
  /// The number of axes in the run: 0, or a symbol that also identifies the run.
  Size run = 0;

  Shape() = default;
  Shape(std::initializer_list<Size> list) : sizes(list) {}
  explicit Shape(const Sizes& list, Size leading = 0) : sizes(list), run(leading) {}

  /// A fresh run and nothing else.
  static Shape unknown();
  /// `rank` fresh sizes.
  static Shape of_rank(int rank);
  static Shape of(std::span<const std::int64_t> numbers);

  bool is_open() const { return !run.is_number(); }
  /// The number of listed axes, which is the rank unless the shape is open.
  int listed() const { return static_cast<int>(sizes.size()); }
  Size rank() const { return run + listed(); }
  /// A listed axis; negative numbers count from the end.
  Size& operator[](int axis) { return sizes[axis < 0 ? axis + listed() : axis]; }
  Size operator[](int axis) const { return sizes[axis < 0 ? axis + listed() : axis]; }

  /// Whether the shape is closed and all numbers.
  bool is_concrete() const;
  /// Requires `is_concrete()`.
  Integers numbers() const;
  Size element_count() const;
  /// This shape with the current assumptions put in.
  Shape resolved() const;
  /// `(3,)`, `(B, T, ?)`, `(..., 256)`.
  std::string to_string() const;
};

/// Assumes that an open shape has exactly `rank` axes, and returns it closed. Every other shape
/// with the same run learns this too. Requires `rank >= shape.listed()`.
Shape assume_rank(const Shape& shape, int rank);
/// Assumes that an open shape has at least `rank` axes, and returns it with that many listed.
Shape assume_min_rank(const Shape& shape, int rank);

/// A condition (see `is_equal` on sizes) that holds when the two shapes are the same.
Size is_equal(const Shape& left, const Shape& right);
/// What two paths have in common, if only the rank or the last axes.
Shape join(const Shape& left, const Shape& right);

}  // namespace tsensor
