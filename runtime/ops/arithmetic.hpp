#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/call.hpp"

/// Reductions and products, for the ops that are built from them.
namespace tsensor::ops {

/// `name` is sum, prod, mean, max, min, any, all, argmax, argmin, logsumexp or a binary function.
/// Without `axes` it reduces them all.
Tensor reduce(Call& call, std::string_view name, const Tensor& x,
              const std::optional<Integers>& axes, bool keep_axes);
Tensor softmax(Call& call, const Tensor& x, std::int64_t axis, bool logarithm);

/// The dtype of a matrix product or convolution of `inputs`, under autocast too. Fails if the
/// dialect wants their dtypes to match and they do not.
DType product_dtype(Call& call, const Inputs& inputs);

}  // namespace tsensor::ops
