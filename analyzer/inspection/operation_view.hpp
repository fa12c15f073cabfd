#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "interpreter/observer.hpp"

namespace tsensor {

/// The functions that drop the axes they run over, unless asked to keep them. For `is_among`.
inline constexpr std::string_view kReductions =
    "sum mean max min amax amin std var prod norm vector_norm median average ptp logsumexp any all "
    "percentile quantile nanmedian nanvar argmax argmin nansum nanmean nanmax nanmin nanstd "
    "count_nonzero reduce_sum reduce_mean "
    "reduce_max reduce_min reduce_prod reduce_std reduce_variance reduce_logsumexp";

/// Whether two shapes are known to be the same.
bool is_same_shape(const Shape& left, const Shape& right);
/// The items of a list or a tuple, named tuples included; otherwise null.
const Values* sequence_items(const Value& value);
/// The tensor that `value` is, or those in the lists and tuples that it is made of.
std::vector<std::shared_ptr<const Tensor>> tensors_in(const Value& value);
/// The same for what a runtime op takes and gives.
std::vector<std::shared_ptr<const Tensor>> tensors_in(std::span<const Datum> data);
/// Whether `callee` is a callable object, and not one that stands for a function as a ufunc does.
bool is_layer(const Value& callee);
/// The library's own name for the function, layer or property behind an operation, whatever the
/// source calls it, and less the `_` of an in-place form. Empty for operators and the user's code.
std::string_view library_name(const Operation& operation);

/// An operand that is a tensor.
struct TensorUse {
  const Node* node = nullptr;
  const Tensor* tensor = nullptr;
};

/// Reads the operands of an operation or a failure by their roles.
class OperandList {
 public:
  OperandList(Place place, std::span<const Operand> operands)
      : place_(place), operands_(operands) {}

  /// In order; with `in_lists`, also the elements of a list or tuple that is spelled out.
  std::vector<TensorUse> tensors(bool in_lists = false) const;
  const Operand* keyword(std::string_view name) const;
  /// The arguments without a keyword that follow the first tensor.
  std::vector<Operand> after_first_tensor() const;
  /// The argument named `axis` or `dim`, or else the first integer or tuple after the tensor.
  std::optional<Operand> axis() const;

 private:
  bool is_keyword(const Operand& operand) const;

  Place place_;
  std::span<const Operand> operands_;
};

}  // namespace tsensor
