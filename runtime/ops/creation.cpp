// Tensors made from a shape or a range.
#include <cmath>
#include <optional>

#include "runtime/literal.hpp"
#include "runtime/op.hpp"
#include "runtime/ops/basic.hpp"
#include "runtime/ops/structure.hpp"

namespace tsensor::ops {
namespace {

using Kind = Datum::Kind;

Tensor full(Call& call, const Shape& shape, const Datum& fill, std::optional<DType> dtype) {
  require_sizes(call, shape);
  const Tensor value = from_literal(call, fill, dtype);
  require_broadcastable(call, value.shape, shape, Fault::BroadcastMismatch, "broadcast the value",
                        "to");
  Tensor out = call.shaped(shape.resolved(), value.dtype, {});
  out.strength = value.strength;
  if (call.allocate(out, {&value})) copy_elements(stretched(value, out.shape), out);
  return out;
}

/// One of the three numbers that describe a range.
struct Bound {
  /// Present if it is an integer, or could be one.
  std::optional<Size> whole;
  std::optional<double> value;
  DTypeKind kind = DTypeKind::Signed;
};

Bound bound_of(Call& call, const Datum& datum) {
  if (datum.is(Kind::Float)) return {std::nullopt, datum.number.real(), DTypeKind::Float};
  if (datum.is(Kind::UnknownFloat)) return {std::nullopt, std::nullopt, DTypeKind::Float};
  Bound bound{datum.integer};
  if (datum.is(Kind::Tensor)) {
    const Tensor& x = *datum.tensor;
    call.require(is_equal(x.shape.element_count(), 1), Fault::SizeMismatch,
                 "a range is described by numbers, not by a tensor of shape {}", x.shape);
    if (!x.has_data()) call.wants_data();
    if (is_float(x.dtype))
      return {std::nullopt, x.has_data() ? std::optional(x.real_at(0)) : std::nullopt,
              DTypeKind::Float};
    bound.whole = x.has_data() ? Size(x.integer_at(0)) : Size::unknown_integer();
    if (!is_integer(x.dtype)) bound.kind = DTypeKind::Unknown;
  } else if (datum.is(Kind::Unknown)) {
    bound.kind = DTypeKind::Unknown;
  } else if (!datum.is(Kind::Int) && !datum.is(Kind::Bool)) {
    throw CannotTell{};
  }
  if (const auto number = bound.whole->known()) bound.value = static_cast<double>(*number);
  return bound;
}

Size range_length(Call& call, const Bound& start, const Bound& stop, const Bound& step) {
  if (step.value == 0.0) call.fail(Fault::InvalidArgument, "a range's step cannot be 0");
  Size length = Size::unknown();
  if (start.whole && stop.whole && step.whole) {
    length = -floor_div(*start.whole - *stop.whole, *step.whole);
    if (step.whole->is(1)) length = *stop.whole - *start.whole;
  } else if (start.value && stop.value && step.value) {
    const double span = *stop.value - *start.value;
    // The start is included even where the quotient underflows.
    const double count =
        std::max(std::ceil(span / *step.value), span * *step.value > 0 ? 1 : -HUGE_VAL);
    if (!(std::abs(count) < 0x1p62))
      call.fail(Fault::InvalidSize, "the range from {} to {} by {} has no end", *start.value,
                *stop.value, *step.value);
    length = static_cast<std::int64_t>(count);
  }
  if (call.dialect().library == Library::Torch && less(length, 0) == Truth::Yes)
    call.fail(Fault::InvalidArgument, "the range's step leads away from its end");
  return max(length, 0);
}

template <typename T>
void count_up(Call& call, DType dtype, T start, T step, Tensor& out) {
  Tensor wide = out;
  wide.dtype = dtype;
  if (dtype != out.dtype && !call.allocate(wide, {})) return forget_data(out);
  T* values = wide.data<T>();
  for (std::int64_t i = 0; i < out.shape[0].number(); ++i)
    values[i] = i == 0 ? start : start + static_cast<T>(i) * step;
  if (dtype != out.dtype) copy_elements(wide, out);
}

Tensor arange(Call& call, const Datum& first, const Datum& last, const Datum& stride,
              std::optional<DType> dtype) {
  const Bound start = bound_of(call, first);
  const Bound stop = bound_of(call, last);
  const Bound step = bound_of(call, stride);
  const auto any_is = [&](DTypeKind kind) {
    return start.kind == kind || stop.kind == kind || step.kind == kind;
  };
  const DType inferred = any_is(DTypeKind::Float)     ? call.default_float()
                         : any_is(DTypeKind::Unknown) ? DType::Unknown
                                                      : call.default_int();
  Tensor out = call.shaped({range_length(call, start, stop, step)},
                           call.canonical(dtype.value_or(inferred)), {});
  const Size most_booleans = call.dialect().library == Library::NumPy ? 2 : -1;
  if (out.dtype == DType::Bool && less(most_booleans, out.shape[0]) == Truth::Yes)
    call.fail(Fault::DtypeMismatch, "a range of {} numbers cannot be bool", out.shape[0]);
  if (!start.value || !step.value || out.dtype == DType::String || !call.allocate(out, {}))
    return out;
  if (start.whole && step.whole) {
    count_up(call, DType::Int64, start.whole->resolved().number(), step.whole->resolved().number(),
             out);
  } else {
    count_up(call, DType::Float64, *start.value, *step.value, out);
  }
  return out;
}

constexpr Op kCreationOps[] = {
    declare<full>("full",
                  "full(shape, value, dtype=None): the value, which may be an array, everywhere."),
    declare<arange>("arange",
                    "arange(start, stop, step, dtype=None): evenly spaced numbers below stop."),
};
const OpFamily kCreationFamily(kCreationOps);

}  // namespace
}  // namespace tsensor::ops
