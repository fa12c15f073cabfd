#pragma once

#include <cstdint>
#include <string_view>

#include "runtime/algorithms/sliding.hpp"
#include "runtime/call.hpp"
#include "runtime/ops/basic.hpp"

/// What the rules of convolution, pooling and resampling share. Their operands are laid out as
/// (batch, channels, spatial axes...), and the batch axis may be missing.
namespace tsensor::ops {

/// How a window moves along one spatial axis.
struct Window {
  Size size = 1;
  Size stride = 1;
  Size dilation = 1;
  Size before = 0;
  Size after = 0;

  /// The distance from the first element of the window to just past its last.
  Size extent() const { return dilation * (size - 1) + 1; }
};

using Windows = SmallVector<Window, 3>;

/// One size for each spatial axis, from one integer or from a sequence of one or `rank`.
Sizes per_axis(Call& call, const Datum& datum, int rank, std::string_view what);

/// The windows over the last `sizes.size()` axes of `input`. `padding` is as for `per_axis`, or
/// pairs of (before, after), or "valid", or "same", which gives `ceil(length / stride)` positions.
Windows read_windows(Call& call, const Shape& input, const Sizes& sizes, const Datum& stride,
                     const Datum& padding, const Datum& dilation);

/// Returns the shape with its channel and spatial axes listed. Only the batch may be empty, unless
/// `may_lack_channels`.
Shape require_images(Call& call, const Shape& shape, int rank, std::string_view operation,
                     bool may_lack_channels = false);

/// `input` with each spatial size replaced by the number of positions of its window. With
/// `rounds_up`, a last window that overhangs counts if it starts before the trailing padding.
Shape slide(Call& call, const Shape& input, const Windows& windows, bool rounds_up = false);

bool are_known(const Windows& windows);
/// Known windows in numbers, for a kernel. `positions` is what `slide` gave.
algorithms::Sliding sliding_of(const Shape& input, const Windows& windows, const Shape& positions);

/// The product of a concrete shape's sizes from axis `first` up to axis `last`.
std::int64_t count_between(const Shape& shape, int first, int last);

/// A failure names the layer's parameter, which its caller does not see.
void require_same_device(Call& call, const Tensor& x, const Tensor& parameter,
                         std::string_view what);

/// PyTorch gives a channels-last result for a channels-last operand, which `out` does not follow.
void doubt_layout(Tensor& out, const Inputs& inputs);

/// A row-major tensor with uninitialised storage, whatever the mode.
Tensor scratch(Call& call, const Shape& shape, DType dtype);

/// If values are wanted, calls `kernel(T* elements, DType of T)` to fill `out` in row-major order.
/// T is float or double, and the elements are converted if `out` has another dtype.
template <typename Kernel>
void compute_real(Call& call, Tensor& out, const Inputs& inputs, const Kernel& kernel) {
  if (is_complex(out.dtype) || !call.allocate(out, inputs) || out.shape.element_count().is(0))
    return;
  const DType dtype =
      is_float(out.dtype) && out.dtype != DType::Float64 ? DType::Float32 : DType::Float64;
  const Tensor values = dtype == out.dtype ? out : scratch(call, out.shape, dtype);
  if (dtype == DType::Float32) {
    kernel(values.data<float>(), dtype);
  } else {
    kernel(values.data<double>(), dtype);
  }
  if (dtype != out.dtype) copy_elements(values, out);
}

/// Closes an open shape that has `rank` axes without its batch. Any other is returned as it is.
Shape with_guessed_batch(Call& call, const Shape& shape, int rank);

}  // namespace tsensor::ops
