#pragma once

#include <string>

#include "runtime/tensor.hpp"

namespace tsensor {

/// The text of NumPy's `str(x)`. A tensor without data shows its shape and dtype, and says so.
std::string to_str(const Tensor& tensor);
/// The text of NumPy's `repr(x)`.
std::string to_repr(const Tensor& tensor);

}  // namespace tsensor
