// Between tensors and Python's numbers and nested lists.
#include <complex>
#include <optional>
#include <vector>

#include "runtime/literal.hpp"
#include "runtime/op.hpp"
#include "runtime/ops/basic.hpp"
#include "runtime/ops/structure.hpp"

namespace tsensor::ops {
namespace {

using Kind = Datum::Kind;

Datum element(const Tensor& x, std::int64_t at) {
  const bool is_known = x.has_data();
  switch (kind_of(x.dtype)) {
    case DTypeKind::Bool:
      return is_known ? truth_of(x.integer_at(at) != 0) : Truth::Unknown;
    case DTypeKind::Signed:
      return is_known ? Size(x.integer_at(at)) : Size::unknown_integer();
    case DTypeKind::Unsigned:
      return is_known && x.integer_at(at) >= 0 ? Size(x.integer_at(at)) : Size::unknown();
    case DTypeKind::Float:
      return is_known ? Datum::real(x.real_at(at)) : Datum::of_kind(Kind::UnknownFloat);
    case DTypeKind::Complex: {
      if (!is_known) return Datum::unknown();
      Datum number = Datum::of_kind(Kind::Complex);
      number.number = x.complex_at(at);
      return number;
    }
    default:
      return is_known ? Datum::string(x.text_at(at)) : Datum::unknown();
  }
}

Datum item(Call& call, const Tensor& x) {
  const Size count = x.shape.element_count();
  call.require(is_equal(count, 1), Fault::SizeMismatch,
               "only one element can become a Python number, but {} has {}", x.shape, count);
  if (!x.has_data() && !is_float(x.dtype)) call.wants_data();
  return element(x, 0);
}

Datum nested_list(const Tensor& x, int axis, std::int64_t& at) {
  if (axis == x.shape.listed()) return element(x, at++);
  std::vector<Datum> rows(x.shape[axis].number());
  for (Datum& row : rows) row = nested_list(x, axis + 1, at);
  return Datum::list(std::move(rows));
}

Datum tolist(Call& call, const Tensor& x) {
  if (!x.has_data()) call.wants_data();
  if (!x.shape.is_concrete()) return Datum::unknown();
  Size lists_and_items = 1;
  for (const Size size : x.shape.sizes) lists_and_items = lists_and_items * max(size, 1);
  const bool computes = x.has_data() && call.environment().computes_all;
  const std::size_t affordable =
      computes ? call.environment().memory_limit / sizeof(Datum) : Environment::kStaticElements;
  if (less(static_cast<std::int64_t>(affordable), lists_and_items) != Truth::No) {
    if (!computes) return Datum::unknown();
    throw LimitExceeded{fmt::format("a list of shape {} is over the memory limit", x.shape)};
  }
  std::int64_t at = 0;
  return nested_list(x, 0, at);
}

/// `tensor` as the calling library holds it.
Tensor adopted(Call& call, Tensor tensor) {
  const Library library = call.dialect().library;
  if (tensor.library == library) return tensor;
  if (!call.dialect().is_mutable || !dialect_of(tensor.library).is_mutable)
    tensor = copy_of(call, tensor);
  tensor.library = library;
  tensor.strength = Strength::Strong;
  if (library == Library::NumPy) tensor.device = Device::Cpu;
  return tensor;
}

Tensor asarray(Call& call, const Datum& data, std::optional<DType> dtype) {
  if (!data.is(Kind::Tensor) && !data.is(Kind::Unknown)) return from_literal(call, data, dtype);
  const Tensor x = adopted(call, data.is(Kind::Tensor) ? *data.tensor : call.tensor(data));
  Tensor result = dtype || call.canonical(x.dtype) != x.dtype
                      ? cast(call, x, call.canonical(dtype.value_or(x.dtype)))
                      : x;
  result.shape = result.shape.resolved();
  if (dtype) result.strength = Strength::Strong;
  return result;
}

DType as_dtype(Call& /*call*/, DType dtype) { return dtype; }

Truth is_dtype(Call& /*call*/, const Datum& value) {
  return value.is(Kind::Unknown) ? Truth::Unknown : truth_of(value.is(Kind::DType));
}

constexpr Op kPythonValuesOps[] = {
    declare<as_dtype>("as_dtype", "as_dtype(spec): the dtype that a name or Python class means."),
    declare<is_dtype>("is_dtype", "is_dtype(value): whether it is a dtype."),
    declare<asarray>("asarray",
                     "asarray(data, dtype=None): a number, nested list or any library's tensor as "
                     "this library's, sharing memory where it can."),
    declare<item>("item", "item(x): the only element, as a Python number."),
    declare<tolist>("tolist", "tolist(x): the elements, as nested lists of Python numbers."),
};
const OpFamily kPythonValuesFamily(kPythonValuesOps);

}  // namespace

}  // namespace tsensor::ops
