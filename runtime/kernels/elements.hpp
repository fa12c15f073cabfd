#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "runtime/call.hpp"

/// Converting elements, and walking over tensors of any strides.
namespace tsensor::kernels {

/// Equally spaced elements in memory.
struct Line {
  std::byte* data;
  DType dtype;
  /// In elements.
  std::int64_t step = 1;

  Line from(std::int64_t index) const {
    return {data + index * step * static_cast<std::int64_t>(item_size(dtype)), dtype, step};
  }
};

/// A line over one variable, or over an array.
template <typename T>
Line line_at(T* data, DType dtype) {
  return {reinterpret_cast<std::byte*>(data), dtype};
}

/// Converts as NumPy's `astype` does. Strings can only be copied to strings.
void convert(const Line& from, const Line& to, std::int64_t count);

/// The dtype that kernels compute in for `dtype`: int64, uint64, float32, float64 or complex128.
DType compute_dtype(DType dtype);

/// Visits tensors with data in step, as lines that are as long as their strides allow. The first
/// tensor gives the shape, and the others must broadcast to it. The axes are put in the order that
/// suits memory, so positions are row-major in `axes()` rather than in the shape.
class Walk {
 public:
  static constexpr std::size_t kMaxTensors = 4;
  using Lines = std::array<Line, kMaxTensors>;
  struct Axis {
    std::int64_t size;
    std::array<std::int64_t, kMaxTensors> strides;
  };

  explicit Walk(const Inputs& tensors);

  std::int64_t element_count() const { return element_count_; }
  /// After merging, outermost first. There is at least one.
  const SmallVector<Axis, 4>& axes() const { return axes_; }
  /// The lines that start at a row-major position.
  Lines lines_at(std::int64_t position) const;

  /// Calls `visit(lines, count)` for the row-major positions `[begin, end)`.
  template <typename Visit>
  void over(std::int64_t begin, std::int64_t end, std::int64_t longest, const Visit& visit) const {
    const std::int64_t length = axes_.back().size;
    while (begin < end) {
      const std::int64_t count = std::min({length - begin % length, end - begin, longest});
      visit(lines_at(begin), count);
      begin += count;
    }
  }

 private:
  SmallVector<Axis, 4> axes_;
  Lines first_{};
  std::array<std::int64_t, kMaxTensors> widths_{};
  std::size_t tensor_count_ = 0;
  std::int64_t element_count_ = 1;
};

/// Copies and converts; `from` broadcasts to the shape of `to`, and must not overlap it.
void copy(const Tensor& from, const Tensor& to);

}  // namespace tsensor::kernels
