#pragma once

#include <cstdint>
#include <utility>

#include "runtime/tensor.hpp"

namespace tsensor::kernels {

/// A concrete row-major shape, seen as the axes before a span of axes, the span, and those after.
struct AroundAxis {
  std::int64_t outer = 1;
  std::int64_t length = 1;
  std::int64_t inner = 1;

  AroundAxis(const Shape& shape, int axis, int count = 1) {
    for (int i = 0; i < shape.listed(); ++i)
      (i < axis ? outer : i < axis + count ? length : inner) *= shape[i].number();
  }
};

/// A view in which `axis` has changed places with the last.
inline Tensor with_axis_last(Tensor x, int axis) {
  if (axis >= x.shape.listed() - 1) return x;
  x.strides = x.all_strides();
  std::swap(x.strides[axis], x.strides.back());
  std::swap(x.shape[axis], x.shape[-1]);
  return x;
}

}  // namespace tsensor::kernels
