#include "runtime/op_exceptions.hpp"

#include <algorithm>
#include <optional>

namespace tsensor {
namespace {

constexpr std::string_view kValueError = "ValueError";
constexpr std::string_view kTypeError = "TypeError";
constexpr auto kAnyFault = std::nullopt;

constexpr struct {
  Library library;
  std::string_view op;
  std::optional<Fault> fault;
  std::string_view exception;
} kDepartures[] = {
    {Library::Jax, "concat", Fault::RankMismatch, kTypeError},
    {Library::Jax, "stack", Fault::SizeMismatch, kValueError},
    {Library::Jax, "einsum", kAnyFault, kValueError},
    {Library::Jax, "squeeze", kAnyFault, kValueError},
    {Library::Jax, "convolution", Fault::SizeMismatch, kValueError},
    {Library::Jax, "convolution", Fault::InnerSizeMismatch, kValueError},
    {Library::Jax, "solve", Fault::InnerSizeMismatch, kValueError},
    {Library::Jax, "solve", Fault::SizeMismatch, kValueError},
    {Library::Jax, "reshape", kAnyFault, kTypeError},
    {Library::Jax, "full", Fault::InvalidSize, kTypeError},
    {Library::Jax, "swap_axes", Fault::AxisOutOfRange, "IndexError"},
    {Library::Jax, "item", kAnyFault, kValueError},
    {Library::NumPy, "number", kAnyFault, kTypeError},
    {Library::Torch, "number", kAnyFault, kValueError},
    {Library::TensorFlow, "number", kAnyFault, kTypeError},
    {Library::Torch, "binary", Fault::DtypeMismatch, "NotImplementedError"},
    {Library::TensorFlow, "repeat", kAnyFault, kValueError},
};

/// JAX's operators leave operands of one rank to a lower layer, which raises another class.
bool is_same_rank_broadcast(std::string_view op, Fault fault, std::span<const Datum> arguments) {
  return op == "binary" && fault == Fault::BroadcastMismatch && arguments.size() == 3 &&
         arguments[1].tensor && arguments[2].tensor &&
         arguments[1].tensor->shape.listed() == arguments[2].tensor->shape.listed();
}

bool holds_floats(const Datum& index) {
  return index.is(Datum::Kind::Float) || (index.tensor && is_float(index.tensor->dtype)) ||
         std::ranges::any_of(index.items, holds_floats);
}

}  // namespace

std::string_view exception_of_op(Library library, std::string_view op, Fault fault,
                                 std::span<const Datum> arguments) {
  if (library == Library::Jax && is_same_rank_broadcast(op, fault, arguments)) return kTypeError;
  if (library == Library::Jax && op == "index" && holds_floats(arguments.back())) return kTypeError;
  for (const auto& row : kDepartures)
    if (row.library == library && row.op == op && row.fault.value_or(fault) == fault)
      return row.exception;
  return {};
}

}  // namespace tsensor
