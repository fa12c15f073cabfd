#include "runtime/op_exceptions.hpp"

#include <algorithm>
#include <optional>

namespace tsensor {
namespace {

constexpr std::string_view kValue = "ValueError";
constexpr std::string_view kType = "TypeError";
constexpr auto kAnyFault = std::nullopt;

constexpr struct {
  Library library;
  std::string_view op;
  std::optional<Fault> fault;
  std::string_view exception;
} kDepartures[] = {
    {Library::Jax, "concat", Fault::RankMismatch, kType},
    {Library::Jax, "stack", Fault::SizeMismatch, kValue},
    {Library::Jax, "einsum", kAnyFault, kValue},
    {Library::Jax, "squeeze", kAnyFault, kValue},
    {Library::Jax, "convolution", Fault::SizeMismatch, kValue},
    {Library::Jax, "convolution", Fault::InnerSizeMismatch, kValue},
    {Library::Jax, "solve", Fault::InnerSizeMismatch, kValue},
    {Library::Jax, "solve", Fault::SizeMismatch, kValue},
    {Library::Jax, "reshape", kAnyFault, kType},
    {Library::Jax, "full", Fault::InvalidSize, kType},
    {Library::Jax, "swap_axes", Fault::AxisOutOfRange, "IndexError"},
    {Library::Jax, "item", kAnyFault, kValue},
    {Library::NumPy, "number", kAnyFault, kType},
    {Library::Torch, "number", kAnyFault, kValue},
    {Library::TensorFlow, "number", kAnyFault, kType},
    {Library::Torch, "binary", Fault::DtypeMismatch, "NotImplementedError"},
    {Library::TensorFlow, "repeat", kAnyFault, kValue},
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
  if (library == Library::Jax && is_same_rank_broadcast(op, fault, arguments)) return kType;
  if (library == Library::Jax && op == "index" && holds_floats(arguments.back())) return kType;
  for (const auto& row : kDepartures)
    if (row.library == library && row.op == op && row.fault.value_or(fault) == fault)
      return row.exception;
  return {};
}

}  // namespace tsensor
