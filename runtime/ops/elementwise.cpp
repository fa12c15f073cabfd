// Elementwise functions, selection and closeness.
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include "runtime/kernels/elements.hpp"
#include "runtime/kernels/parallel.hpp"
#include "runtime/literal.hpp"
#include "runtime/op.hpp"
#include "runtime/ops/basic.hpp"
#include "runtime/ops/functions.hpp"
#include "runtime/promotion.hpp"

namespace tsensor::ops {
namespace {

using kernels::Line;
using kernels::Walk;

/// Some rows of a tensor, each of them a line.
struct Block {
  Line first;
  std::int64_t length;
  std::int64_t rows = 1;
  /// In elements.
  std::int64_t row_step = 0;

  bool is_one_line() const { return rows == 1 || row_step == first.step * length; }
  bool is_packed(DType dtype) const {
    return first.dtype == dtype && first.step == 1 && is_one_line();
  }
  Line row(std::int64_t index) const {
    return {Line{first.data, first.dtype, row_step}.from(index).data, first.dtype, first.step};
  }
  Line column(std::int64_t index) const { return {first.from(index).data, first.dtype, row_step}; }
};

/// Converts along the longer side.
void convert(const Block& from, const Block& to) {
  if (from.is_one_line() && to.is_one_line())
    return kernels::convert(from.first, to.first, from.rows * from.length);
  const bool by_rows = from.length >= from.rows;
  for (std::int64_t i = 0; i < std::min(from.rows, from.length); ++i)
    by_rows ? kernels::convert(from.row(i), to.row(i), from.length)
            : kernels::convert(from.column(i), to.column(i), from.rows);
}

/// Presents blocks of any strides as contiguous elements of one dtype.
class Staging {
 public:
  static constexpr std::int64_t kBytes = 8192;

  const std::byte* read(const Block& block, DType dtype) {
    if (block.is_packed(dtype)) return block.first.data;
    // A broadcast operand brings the same block again and again.
    if (block.first.data != held_ || block.rows * block.length > held_count_) {
      convert(block, room_for(block, dtype));
      held_ = block.first.data;
      held_count_ = block.rows * block.length;
    }
    return buffer_;
  }
  Block room_for(const Block& block, DType dtype) {
    return {{buffer_, dtype}, block.length, block.rows, block.length};
  }

 private:
  alignas(64) std::byte buffer_[kBytes];
  const std::byte* held_ = nullptr;
  std::int64_t held_count_ = 0;
};

/// One block is all of a few elements in row-major order, and needs no walk. False for any others.
template <typename Compute>
bool map_small(const Inputs& tensors, DType dtype, const Compute& compute) {
  const Tensor& out = **tensors.begin();
  const std::size_t bytes = out.storage->size();
  if (out.dtype != dtype || bytes == 0 || bytes > Staging::kBytes) return false;
  const auto count = static_cast<std::int64_t>(bytes / item_size(dtype));
  Staging staging[Walk::kMaxTensors - 1];
  const std::byte* operands[Walk::kMaxTensors - 1] = {};
  for (std::size_t i = 0; tensors.begin() + i + 1 != tensors.end(); ++i) {
    const Tensor& x = *tensors.begin()[i + 1];
    const bool is_number = x.shape.listed() == 0;
    if (!is_number && (!x.strides.empty() || !x.shape.element_count().is(count))) return false;
    operands[i] =
        staging[i].read({{x.data(), x.dtype, is_number && count > 1 ? 0 : 1}, count}, dtype);
  }
  compute(operands, out.data(), count);
  return true;
}

/// Fills the first of `tensors` with `compute(operands, out, count)`, which sees contiguous
/// elements of `dtype`.
template <typename Compute>
void map_elements(const Inputs& tensors, DType dtype, const Compute& compute) {
  if (map_small(tensors, dtype, compute)) return;
  const Walk walk(tensors);
  if (walk.element_count() == 0) return;
  const auto count = static_cast<std::size_t>(tensors.end() - tensors.begin());
  const auto longest = Staging::kBytes / static_cast<std::int64_t>(item_size(dtype));
  const std::int64_t length = walk.axes().back().size;
  // Short lines go several at a time, or the steps between them would cost more than the work.
  const bool joins_lines = walk.axes().size() > 1 && length <= longest / 8;
  const Walk::Axis rows = joins_lines ? walk.axes()[walk.axes().size() - 2] : Walk::Axis{};
  const std::int64_t unit = joins_lines ? length : 1;
  const auto map_units = [&](std::int64_t begin, std::int64_t end) {
    Staging staging[Walk::kMaxTensors];
    const auto map_block = [&](const Walk::Lines& lines, std::int64_t width, std::int64_t height) {
      const auto block = [&](std::size_t i) {
        return Block{lines[i], width, height, rows.strides[i]};
      };
      const std::byte* operands[Walk::kMaxTensors - 1] = {};
      for (std::size_t i = 1; i < count; ++i) operands[i - 1] = staging[i].read(block(i), dtype);
      const bool is_direct = block(0).is_packed(dtype);
      const Block out = is_direct ? block(0) : staging[0].room_for(block(0), dtype);
      compute(operands, out.first.data, width * height);
      if (!is_direct) convert(out, block(0));
    };
    while (begin < end) {
      const std::int64_t period = joins_lines ? rows.size : length;
      const std::int64_t units = std::min({period - begin % period, end - begin, longest / unit});
      map_block(walk.lines_at(begin * unit), joins_lines ? length : units, joins_lines ? units : 1);
      begin += units;
    }
  };
  kernels::parallel_for(walk.element_count() / unit, kernels::grain_for(unit - 1), map_units);
}

/// Whether reading `x` line by line would miss the cache at each element, where a copy in tiles
/// does not.
bool is_large_and_transposed(const Tensor& x) {
  constexpr std::int64_t kLeastElements = 1 << 14;
  const std::size_t rank = x.strides.size();
  return rank > 1 && x.strides[rank - 2].is(1) && x.strides[rank - 1].number() > 1 &&
         x.shape.element_count().number() >= kLeastElements;
}

/// Whether every tensor among `inputs` is a large matrix of this shape that lies by columns.
bool lie_by_columns(const Shape& shape, const Inputs& inputs) {
  return shape.listed() == 2 && std::ranges::all_of(inputs, [&](const Tensor* x) {
           return x->shape.listed() == 0 ||
                  (is_large_and_transposed(*x) &&
                   x->shape.element_count().is(shape.element_count().number()));
         });
}

/// NumPy compares its integers with any Python integer, as it is.
bool fit_in(DType dtype, const Inputs& inputs) {
  constexpr std::int64_t kHeldByAll = 127;
  return std::ranges::all_of(inputs, [&](const Tensor* x) {
    if (x->dtype == dtype || x->dtype == DType::Bool) return true;
    if (x->shape.listed() > 0 || x->dtype != DType::Int64) return false;
    const std::int64_t number = x->integer_at(0);
    return dtype == DType::Int32 ? std::in_range<std::int32_t>(number)
                                 : number >= 0 && number <= kHeldByAll;
  });
}

/// Computes `function` of `inputs`, which have been broadcast to `shape` and promoted to `dtype`.
Tensor apply(Call& call, const Function& function, const Shape& shape, DType dtype,
             const Inputs& inputs) {
  Tensor out = call.shaped(shape, result_dtype(function, dtype), inputs);
  out.strength = strength_of_result(call, inputs, out.dtype);
  for (const Tensor* input : inputs)
    if (!input->has_data()) return out;
  const BoundFunction bound(function, dtype, !is_float(dtype) && fit_in(dtype, inputs));
  if (bound.working_dtype() == DType::Unknown || !call.allocate(out, inputs)) return out;
  // Operands must be rounded to the promoted dtype even when the loop is more precise.
  // PyTorch wraps integers too, where NumPy compares them as they are.
  const bool wraps = is_integer(dtype) && call.dialect().library == Library::Torch;
  const bool rounds = (wraps || kinds_of(dtype) >= kFloats) && bound.working_dtype() != dtype;
  if (out.library == Library::NumPy && lie_by_columns(out.shape, inputs))
    out.strides = {1, out.shape[0]};
  std::optional<Tensor> copies[Walk::kMaxTensors];
  auto* copy = copies;
  Inputs tensors{&out};
  for (const Tensor* input : inputs) {
    const bool is_rounded = rounds && input->dtype != dtype;
    if (is_rounded || (out.strides.empty() && is_large_and_transposed(*input)))
      input = &(copy++)->emplace(packed(call, *input, is_rounded ? dtype : input->dtype));
    tensors.add(*input);
  }
  map_elements(tensors, bound.working_dtype(),
               [&](const std::byte* const* operands, std::byte* result, std::int64_t count) {
                 bound(operands[0], operands[1], result, count);
               });
  return out;
}

Tensor on_strings(Call& call, const Function& function, const Shape& shape, const Inputs& inputs) {
  const Tensor& left = **inputs.begin();
  const Tensor& right = **(inputs.end() - 1);
  const bool tests_equality = function.name == "equal" || function.name == "not_equal";
  if (tests_equality && left.dtype == right.dtype)
    return apply(call, function, shape, DType::String, inputs);
  if (tests_equality) return call.shaped(shape, DType::Bool, inputs);
  const bool is_arithmetic = function.typing != Typing::Predicate;
  const DType other = left.dtype == DType::String ? right.dtype : left.dtype;
  if (is_arithmetic && kinds_of(other) >= kFloats)
    call.fail(Fault::InvalidType, "{} is not defined for a string and {}", function.name, other);
  if (function.typing == Typing::Inexact)
    call.fail(Fault::InvalidType, "{} is not defined for strings", function.name);
  call.leave_undecided();
  return call.shaped(shape, is_arithmetic ? DType::Unknown : DType::Bool, inputs);
}

template <typename Predicate>
bool any_integer(Call& call, const Tensor& x, const Predicate& predicate) {
  Tensor plain = call.shaped(x.shape, DType::Int64, {&x});
  if (!call.allocate(plain, {&x})) return false;
  copy_elements(x, plain);
  const std::int64_t* values = plain.data<std::int64_t>();
  return std::any_of(values, values + x.shape.element_count().number(), predicate);
}

/// The failures of integer arithmetic that depend on values.
void check_integer_operands(Call& call, const Function& function, const Shape& shape, DType dtype,
                            const Tensor& left, const Tensor& right) {
  const Library library = call.dialect().library;
  const std::string_view name = function.name;
  if (library == Library::NumPy && function.typing != Typing::Predicate)
    for (const Tensor* operand : {&left, &right})
      if (operand->strength == Strength::PythonScalar && operand->has_data())
        require_in_range(operand->integer_at(0), dtype);
  if (!right.has_data() || shape.element_count().is(0)) return;
  if (name == "power" && kind_of(right.dtype) == DTypeKind::Signed &&
      (library == Library::NumPy || right.strength == Strength::PythonScalar) &&
      any_integer(call, right, [](std::int64_t exponent) { return exponent < 0; }))
    call.fail(Fault::InvalidArgument, "cannot raise integers to a negative integer power");
  if (library == Library::Torch && left.device == Device::Cpu &&
      (name == "floor_divide" || name == "remainder" || name == "fmod") &&
      any_integer(call, right, [](std::int64_t divisor) { return divisor == 0; }))
    call.fail(Fault::InvalidArgument, "cannot divide integers by zero");
}

/// The dtype that a function computes in, which is not always what its operands promote to.
DType common_dtype(Call& call, const Function& function, const Tensor& left, const Tensor& right) {
  const Library library = call.dialect().library;
  const bool is_right_integer = is_integer(right.dtype) && right.strength == Strength::Strong;
  // NumPy picks the first floating-point loop that holds each operand.
  if (library == Library::NumPy && function.typing == Typing::Inexact && is_right_integer &&
      is_integer(left.dtype) && left.strength == Strength::Strong)
    return std::max(inexact_dtype(call, left.dtype), inexact_dtype(call, right.dtype));
  // JAX reads an exponent that is one known integer as a Python number.
  if (library == Library::Jax && function.name == "power" && is_right_integer &&
      right.shape.rank().is(0) && right.has_data() &&
      call.environment().settings.jax_tracing == Truth::No)
    return operand_dtype(call, function, call.promote({&left}));
  return operand_dtype(call, function, call.promote({&left, &right}));
}

/// The cheaper function that `x ** exponent` equals, if any.
const Function* shortcut_for_power(DType dtype, const Tensor& x, const Tensor& exponent) {
  if (!is_float(dtype) || x.dtype != dtype || exponent.strength != Strength::PythonScalar ||
      !exponent.has_data())
    return nullptr;
  const double value = exponent.real_at(0);
  return value == 2 ? &unary_function("square") : value == 0.5 ? &unary_function("sqrt") : nullptr;
}

Tensor where(Call& call, const Tensor& condition, const Tensor& yes, const Tensor& no) {
  const bool needs_booleans =
      call.dialect().library == Library::Torch || call.dialect().library == Library::TensorFlow;
  if (needs_booleans && condition.dtype > DType::UInt8)
    call.fail(Fault::DtypeMismatch, "the condition must be bool, not {}", condition.dtype);
  const Shape shape = call.broadcast(call.broadcast(condition.shape, yes.shape), no.shape);
  const Inputs inputs{&condition, &yes, &no};
  Tensor out = call.shaped(shape, call.promote({&yes, &no}), inputs);
  out.strength = strength_of_result(call, {&yes, &no}, out.dtype);
  const bool mixes_text = (yes.dtype == DType::String) != (no.dtype == DType::String);
  if (mixes_text || !call.allocate(out, inputs)) return out;
  const Tensor mask = packed(call, condition, DType::Bool);
  const DType dtype = kernels::compute_dtype(out.dtype);
  const auto choose = [&]<typename T>(T) {
    map_elements({&out, &mask, &yes, &no}, dtype,
                 [](const std::byte* const* operands, std::byte* result, std::int64_t count) {
                   const auto at = [&](int operand) {
                     return reinterpret_cast<const T*>(operands[operand]);
                   };
                   for (std::int64_t i = 0; i < count; ++i)
                     reinterpret_cast<T*>(result)[i] = at(at(0)[i] != T(0) ? 1 : 2)[i];
                 });
  };
  if (dtype == DType::Float32) {
    choose(float{});
  } else if (dtype == DType::Float64) {
    choose(double{});
  } else if (dtype == DType::Complex128) {
    choose(std::complex<double>{});
  } else {
    choose(std::int64_t{});
  }
  return out;
}

Tensor isclose(Call& call, const Tensor& left, const Tensor& right, const Tensor& relative,
               const Tensor& absolute, bool equal_nan) {
  using Complex = std::complex<double>;
  const Shape shape = call.broadcast(left.shape, right.shape);
  if (left.dtype == DType::String || right.dtype == DType::String) throw CannotTell{};
  const Tensor size = unary(call, "absolute", cast(call, right, DType::Complex128));
  const Tensor tolerance = binary(call, "add", absolute, binary(call, "multiply", relative, size));
  const Inputs inputs{&left, &right, &tolerance};
  return call.result(call.broadcast(shape, tolerance.shape), DType::Bool, inputs, [&](Tensor& out) {
    map_elements({&out, &left, &right, &tolerance}, DType::Complex128,
                 [&](const std::byte* const* operands, std::byte* result, std::int64_t count) {
                   for (std::int64_t i = 0; i < count; ++i) {
                     const Complex a = reinterpret_cast<const Complex*>(operands[0])[i];
                     const Complex b = reinterpret_cast<const Complex*>(operands[1])[i];
                     const double allowed = reinterpret_cast<const Complex*>(operands[2])[i].real();
                     const double distance = std::abs(a - b);
                     const bool both_nan = std::isnan(std::abs(a)) && std::isnan(std::abs(b));
                     reinterpret_cast<Complex*>(result)[i] =
                         a == b || (std::isfinite(distance) && distance <= allowed) ||
                         (equal_nan && both_nan);
                   }
                 });
  });
}

Tensor unary_op(Call& call, const std::string& name, const Tensor& x) {
  return unary(call, name, x);
}

Tensor binary_op(Call& call, const std::string& name, const Tensor& left, const Tensor& right) {
  return binary(call, name, left, right);
}

constexpr Op kElementwiseOps[] = {
    declare<unary_op>("unary", "unary(name, x): a function of each element, by NumPy's name."),
    declare<binary_op>("binary",
                       "binary(name, a, b): a function of each pair of elements, by NumPy's name, "
                       "with broadcasting and promotion."),
    declare<where>("where", "where(condition, a, b): a where the condition holds, otherwise b."),
    declare<isclose>("isclose",
                     "isclose(a, b, rtol, atol, equal_nan=False): whether |a - b| is at most "
                     "atol + rtol * |b|."),
};
const OpFamily kElementwiseFamily(kElementwiseOps);

}  // namespace

Tensor unary(Call& call, std::string_view name, const Tensor& x) {
  if (name == "invert" && x.dtype == DType::Bool) name = "logical_not";
  const Function& function = unary_function(name);
  if (x.dtype == DType::String) return on_strings(call, function, x.shape, {&x});
  return apply(call, function, x.shape, operand_dtype(call, function, call.promote({&x})), {&x});
}

Tensor binary(Call& call, std::string_view name, const Tensor& left, const Tensor& right) {
  const Function& function = binary_function(name);
  const Inputs inputs{&left, &right};
  const Shape shape = call.broadcast(left.shape, right.shape);
  if (left.dtype == DType::String || right.dtype == DType::String)
    return on_strings(call, function, shape, inputs);
  if ((left.dtype == DType::Bool || right.dtype == DType::Bool) && name == "subtract" &&
      call.dialect().library == Library::Torch)
    call.fail(Fault::DtypeMismatch, "subtract is not defined for bool; ~ inverts a mask");
  const DType dtype = common_dtype(call, function, left, right);
  if (is_integer(dtype)) check_integer_operands(call, function, shape, dtype, left, right);
  if (name == "power")
    if (const Function* shortcut = shortcut_for_power(dtype, left, right))
      return apply(call, *shortcut, shape, dtype, {&left});
  return apply(call, function, shape, dtype, inputs);
}

}  // namespace tsensor::ops
