#pragma once

#include <cstdint>
#include <string>

#include "runtime/tensor.hpp"

namespace tsensor {

/// As in `np.set_printoptions`.
struct PrintOptions {
  std::int64_t precision = 8;
  std::int64_t line_width = 75;
  /// Past this many elements, only `edge_items` are shown at each end of an axis.
  std::int64_t threshold = 1000;
  std::int64_t edge_items = 3;
  /// Whether small numbers stay in positional notation.
  bool suppresses = false;
};

/// The text of NumPy's `str(x)`. A tensor without data shows its shape and dtype, and says so.
std::string to_str(const Tensor& tensor, const PrintOptions& options = {});
/// The text of NumPy's `repr(x)`.
std::string to_repr(const Tensor& tensor, const PrintOptions& options = {});

}  // namespace tsensor
