// Dtypes and devices: asking about them, and converting between them.
#include <optional>
#include <string>

#include "runtime/kernels/elements.hpp"
#include "runtime/literal.hpp"
#include "runtime/op.hpp"
#include "runtime/ops/basic.hpp"
#include "runtime/promotion.hpp"

namespace tsensor::ops {
namespace {

/// In the order of `Device`.
constexpr std::string_view kDeviceNames[] = {"", "cpu", "cuda", "meta"};

DType known(DType dtype) {
  if (dtype == DType::Unknown) throw CannotTell{};
  return dtype;
}

Tensor cast_op(Call& call, const Tensor& x, DType dtype) {
  Tensor out = cast(call, x, call.canonical(dtype));
  out.library = call.dialect().library;
  return out;
}

Datum shaped(Call& call, std::span<const Datum> arguments) {
  Shape shape;
  DType dtype = DType::Unknown;
  read(call, detail::argument_at(arguments, 0), shape);
  read(call, detail::argument_at(arguments, 1), dtype);
  Tensors inputs;
  for (std::size_t i = 2; i < arguments.size(); ++i)
    if (!arguments[i].is(Datum::Kind::None)) inputs.push_back(call.tensor(arguments[i]));
  for (const Size size : shape.sizes)
    if (!size.is_number()) assume(is_less(size, 0), false);
  return call.shaped(shape, call.canonical(dtype), inputs);
}

Datum result_type(Call& call, std::span<const Datum> arguments) {
  Tensors operands;
  for (const Datum& argument : arguments) {
    if (argument.is(Datum::Kind::DType) || argument.is(Datum::Kind::Text)) {
      Tensor& stand_in =
          operands.emplace_back(Tensor{.shape = {1}, .library = call.dialect().library});
      read(call, argument, stand_in.dtype);
    } else {
      operands.push_back(call.tensor(argument));
    }
  }
  return call.promote(operands);
}

Truth can_cast(Call& call, DType from, DType to, const std::string& casting) {
  if (casting == "unsafe") return Truth::Yes;
  if (from == DType::Unknown || to == DType::Unknown) return Truth::Unknown;
  if (casting == "no" || casting == "equiv") return truth_of(from == to);
  if (casting == "safe") return truth_of(promote_types(Dialect::Promotion::NumPy, from, to) == to);
  if (casting != "same_kind")
    call.fail(Fault::InvalidArgument, "'{}' is not a casting rule", casting);
  return truth_of(call.dialect().promotion == Dialect::Promotion::Torch
                      ? category_of(from) <= category_of(to)
                      : kind_of(from) <= kind_of(to));
}

Datum dtype_name(Call& /*call*/, DType dtype) {
  return Datum::string(std::string(name_of(known(dtype))));
}

/// Models ask such questions often, and throwing CannotTell is slow.
Datum no_answer(Call& call) {
  call.leave_undecided();
  return Datum::unknown();
}

Datum dtype_kind(Call& call, DType dtype) {
  if (dtype == DType::Unknown) return no_answer(call);
  constexpr std::string_view kLetters = "?buifcU";
  return Datum::string({kLetters[static_cast<std::size_t>(kind_of(dtype))]});
}

Size dtype_size(Call& /*call*/, DType dtype) {
  const bool is_fixed = dtype != DType::Unknown && dtype != DType::String;
  return is_fixed ? static_cast<std::int64_t>(item_size(dtype)) : Size::unknown();
}

DType default_float(Call& call) { return call.default_float(); }
DType default_int(Call& call) { return call.default_int(); }
DType canonical(Call& call, DType dtype) { return call.canonical(dtype); }
DType inexact(Call& call, DType dtype) { return inexact_dtype(call, dtype); }
DType real_dtype(Call& /*call*/, DType dtype) { return real_part_of(dtype); }
DType complex_dtype(Call& call, DType dtype) { return call.canonical(complex_of(dtype)); }
Truth has_data(Call& /*call*/, const Tensor& x) { return truth_of(x.has_data()); }
Truth is_weak(Call& /*call*/, const Tensor& x) { return truth_of(x.strength != Strength::Strong); }

Datum device(Call& call, const Tensor& x) {
  if (x.device == Device::Unknown) return no_answer(call);
  return Datum::string(std::string(kDeviceNames[static_cast<std::size_t>(x.device)]));
}

Tensor to_device(Call& call, const Tensor& x, const Datum& name) {
  Device target = Device::Unknown;
  for (std::size_t i = 1; name.is(Datum::Kind::Text) && i < std::size(kDeviceNames); ++i)
    if (name.text.substr(0, name.text.find(':')) == kDeviceNames[i])
      target = static_cast<Device>(i);
  Tensor moved = x;
  moved.device = target;
  if (target == x.device && target != Device::Unknown) return moved;
  // Unless both devices are known, the result may be `x` itself, so it shares the storage.
  if (target == Device::Meta) {
    moved.storage = nullptr;
  } else if (x.has_data() && target != Device::Unknown && x.device != Device::Unknown) {
    moved = call.result(x.shape, x.dtype, {&x}, [&](Tensor& out) { copy_elements(x, out); });
    moved.device = target;
  }
  return moved;
}

constexpr Op kConversionOps[] = {
    declare<cast_op>("cast", "cast(x, dtype): x as a strong tensor of this library and dtype."),
    declare<from_literal>(
        "literal", "literal(data, dtype=None): a new tensor from a number, tensor or nested list."),
    {"shaped", "shaped(shape, dtype, *inputs): a result without data, on the inputs' device.",
     shaped},
    {"result_type", "result_type(*operands): what dtypes, tensors and numbers promote to.",
     result_type},
    declare<can_cast>("can_cast", "can_cast(from, to, casting): whether NumPy's rule allows it."),
    declare<dtype_name>("dtype_name", "dtype_name(dtype): NumPy's name for it."),
    declare<dtype_kind>("dtype_kind", "dtype_kind(dtype): 'b', 'u', 'i', 'f', 'c' or 'U'."),
    declare<dtype_size>("dtype_size", "dtype_size(dtype): the bytes of one element."),
    declare<default_float>("default_float", "default_float(): the dtype of a Python float."),
    declare<default_int>("default_int", "default_int(): the dtype of a Python integer."),
    declare<canonical>("canonical", "canonical(dtype): narrowed, if JAX's x64 is off."),
    declare<inexact>("inexact_dtype", "inexact_dtype(dtype): the dtype of exp of this dtype."),
    declare<real_dtype>("real_dtype", "real_dtype(dtype): the dtype of the real part."),
    declare<complex_dtype>("complex_dtype",
                           "complex_dtype(dtype): the complex dtype that holds it."),
    declare<has_data>("has_data", "has_data(x): whether the values are known."),
    declare<is_weak>("is_weak", "is_weak(x): whether x promotes as a Python number does."),
    declare<device>("device", "device(x): 'cpu', 'cuda' or 'meta'."),
    declare<to_device>("to_device",
                       "to_device(x, name): x on that device; any other name is an unknown one."),
};
const OpFamily kConversionFamily(kConversionOps);

}  // namespace

Tensor cast(Call& call, const Tensor& x, DType dtype) {
  if (x.dtype == dtype && dtype != DType::Unknown) {
    Tensor same = x;
    same.strength = Strength::Strong;
    return same;
  }
  Tensor out = call.shaped(x.shape, dtype, {&x});
  out.device = x.device;
  if (x.dtype != DType::String && dtype != DType::String && call.allocate(out, {&x}))
    copy_elements(x, out);
  return out;
}

Tensor packed(Call& call, const Tensor& x, DType dtype) {
  if (x.dtype == dtype && x.is_contiguous() == Truth::Yes) {
    Tensor same = x;
    same.strides.clear();
    return same;
  }
  Tensor out{.shape = x.shape, .dtype = dtype, .library = x.library, .device = x.device};
  give_storage(call, out);
  copy_elements(x, out);
  return out;
}

void copy_elements(const Tensor& from, const Tensor& to) {
  if (from.storage != to.storage) return kernels::copy(from, to);
  // The two may overlap.
  Tensor aside{.shape = from.shape, .dtype = from.dtype};
  aside.storage =
      std::make_shared<Storage>(from.shape.element_count().number() * item_size(from.dtype));
  kernels::copy(from, aside);
  kernels::copy(aside, to);
}

}  // namespace tsensor::ops
