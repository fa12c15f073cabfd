#pragma once

#include <memory>

#include "runtime/call.hpp"
#include "runtime/kernels/kernels.hpp"

/// The operators on small float arrays with data, where the general ops would spend most of their
/// time on rules that cannot apply. Each gives what the general op would, or declines.
namespace tsensor::ops::shortcuts {

/// Null where the shortcut declines.
using Result = std::shared_ptr<const Tensor>;

/// A tensor, or else a Python number.
struct Operand {
  const Tensor* tensor;
  double number;
};

/// Takes Add, Subtract, Multiply or Divide, and at least one tensor.
Result arithmetic(Environment& environment, kernels::Map function, Operand left, Operand right);
Result matmul(Environment& environment, const Tensor& left, const Tensor& right);
Result transpose(const Tensor& x);
bool write_back(const Environment& environment, const Tensor& target, const Tensor& result);

}  // namespace tsensor::ops::shortcuts
