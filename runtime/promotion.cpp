#include "runtime/promotion.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace tsensor {
namespace {

using Rules = Dialect::Promotion;

/// NumPy's smallest float that holds every value of an integer dtype, or else float64.
DType float_holding(DType integer) {
  const std::size_t bytes = item_size(integer);
  return bytes == 1 ? DType::Float16 : bytes == 2 ? DType::Float32 : DType::Float64;
}

DType signed_holding(DType dtype) {
  if (dtype == DType::UInt8) return DType::Int16;
  if (dtype == DType::UInt16) return DType::Int32;
  return dtype == DType::UInt32 ? DType::Int64 : DType::Float64;
}

/// The dtype that a Python number, or a weak array, has when nothing else decides.
DType default_for(const Call& call, DType dtype) {
  if (is_integer(dtype)) return call.default_int();
  if (is_float(dtype)) return call.default_float();
  return is_complex(dtype) ? complex_of(call.default_float()) : dtype;
}

/// Operands of a lower tier count only when their category is higher.
DType combine_tiers(Rules rules, DType higher, DType lower) {
  if (category_of(lower) <= category_of(higher)) return higher;
  if (!is_float(higher)) return lower;
  return rules == Rules::Torch ? complex_of(higher)
                               : promote_types(rules, higher, DType::Complex64);
}

/// The promoted dtypes of tensors, of 0-d tensors (in PyTorch) and of weak operands.
struct Tiers {
  std::optional<DType> tensors;
  std::optional<DType> scalars;
  std::optional<DType> weak;
};

DType promote_tiers(Call& call, const Inputs& inputs, bool open_shapes_are_scalars) {
  const Rules rules = call.dialect().promotion;
  Tiers tiers;
  for (const Tensor* input : inputs) {
    const bool is_weak = input->strength != Strength::Strong;
    const bool is_scalar = rules == Rules::Torch && input->shape.listed() == 0 &&
                           (!input->shape.is_open() || open_shapes_are_scalars);
    const DType dtype = is_weak ? default_for(call, input->dtype) : call.canonical(input->dtype);
    std::optional<DType>& tier = is_weak ? tiers.weak : is_scalar ? tiers.scalars : tiers.tensors;
    if (dtype == DType::Unknown) {
      // An unknown default dtype matters only if no stronger operand is of its category.
      const auto decides = [&](const Tensor* other) {
        return other->strength == Strength::Strong &&
               category_of(other->dtype) >= category_of(input->dtype);
      };
      if (!is_weak || std::none_of(inputs.begin(), inputs.end(), decides)) return DType::Unknown;
    } else {
      tier = promote_types(rules, tier.value_or(dtype), dtype);
    }
  }
  std::optional<DType> result = tiers.weak;
  for (const std::optional<DType>& tier : {tiers.scalars, tiers.tensors})
    if (tier) result = combine_tiers(rules, *tier, result.value_or(*tier));
  return result.value_or(call.default_float());
}

/// TensorFlow converts lists, numbers and NumPy arrays to the dtype of its own tensors.
DType match_exactly(Call& call, const Inputs& inputs) {
  const auto is_own = [&](const Tensor* input) {
    return input->strength == Strength::Strong && input->library == call.dialect().library;
  };
  const auto* own = std::find_if(inputs.begin(), inputs.end(), is_own);
  if (own == inputs.end()) return promote_tiers(call, inputs, false);
  const DType dtype = (*own)->dtype;
  for (const Tensor* input : inputs) {
    if (is_own(input) && input->dtype != dtype)
      call.fail(Fault::DtypeMismatch, "the dtypes {} and {} must be the same", dtype, input->dtype);
    if (input->strength != Strength::Strong && is_integer(dtype) && is_float(input->dtype))
      throw OpFailure{Fault::DtypeMismatch, fmt::format("cannot convert a float to {}", dtype),
                      std::nullopt, "TypeError"};
  }
  return dtype;
}

}  // namespace

int category_of(DType dtype) {
  const DTypeKind kind = kind_of(dtype);
  return static_cast<int>(kind == DTypeKind::Unsigned ? DTypeKind::Signed : kind);
}

DType promote_types(Rules rules, DType left, DType right) {
  if (left > right) std::swap(left, right);
  if (left == DType::Unknown) return left;
  if (left == right || left == DType::Bool || right == DType::String) return right;
  if (is_complex(right)) {
    const DType dtype = complex_of(promote_types(rules, real_part_of(left), real_part_of(right)));
    return std::max(dtype, right);
  }
  if (is_float(left)) return right == DType::BFloat16 ? DType::Float32 : right;
  if (is_float(right))
    return rules == Rules::NumPy ? promote_types(rules, float_holding(left), right) : right;
  return kind_of(left) == kind_of(right) ? right : std::max(signed_holding(left), right);
}

DType Call::promote(const Inputs& inputs) {
  const Tensor* const* first = inputs.begin();
  bool all_alike = first != inputs.end();
  int ranks_unknown = 0;
  for (const Tensor* input : inputs) {
    if (input->dtype == DType::Unknown) return DType::Unknown;
    all_alike = all_alike && input->dtype == (*first)->dtype && input->strength == Strength::Strong;
    if (input->shape.is_open() && input->shape.listed() == 0) ++ranks_unknown;
  }
  if (all_alike) return canonical((*first)->dtype);
  if (dialect_.promotion == Rules::ExactMatch) return match_exactly(*this, inputs);
  const DType dtype = promote_tiers(*this, inputs, false);
  if (ranks_unknown > 0 && dtype != promote_tiers(*this, inputs, true)) return DType::Unknown;
  return canonical(dtype);
}

Strength strength_of_result(const Call& call, const Inputs& inputs, DType dtype) {
  if (call.dialect().promotion != Rules::Jax || category_of(dtype) <= category_of(DType::Bool))
    return Strength::Strong;
  const auto is_weak = [](const Tensor* input) {
    return input->strength != Strength::Strong && input->dtype != DType::Bool;
  };
  int weak = 0;
  int strong = 0;
  for (const Tensor* input : inputs) {
    int& highest = is_weak(input) ? weak : strong;
    highest = std::max(highest, category_of(input->dtype));
  }
  return weak > strong && strong < category_of(DType::Float32) ? Strength::Weak : Strength::Strong;
}

DType inexact_dtype(const Call& call, DType dtype) {
  if (dtype != DType::Bool && !is_integer(dtype)) return dtype;
  switch (call.dialect().promotion) {
    case Rules::NumPy:
      return float_holding(dtype);
    case Rules::Torch:
      return call.default_float();
    case Rules::Jax:
      return item_size(dtype) == 8 ? call.canonical(DType::Float64) : DType::Float32;
    case Rules::ExactMatch:
      break;
  }
  return item_size(dtype) <= 2 ? DType::Float32 : DType::Float64;
}

}  // namespace tsensor
