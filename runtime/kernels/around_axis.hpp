#pragma once

#include <cstdint>

#include "runtime/shape.hpp"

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

}  // namespace tsensor::kernels
