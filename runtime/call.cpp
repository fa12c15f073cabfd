#include "runtime/call.hpp"

#include <algorithm>
#include <memory>

#include "runtime/checkpoint.hpp"
#include "runtime/kernels/memory.hpp"
#include "runtime/literal.hpp"
#include "runtime/work.hpp"

namespace tsensor {
namespace {

std::string_view axes_word(int rank) { return rank == 1 ? "axis" : "axes"; }

/// The element count of a concrete shape, which may pass any integer.
double count_of(const Shape& shape) {
  double count = 1;
  for (const Size size : shape.sizes) count *= static_cast<double>(size.number());
  return count;
}

/// Pays for a kernel in static mode.
bool can_compute(const Tensor& out, const Inputs& inputs) {
  constexpr double kElementsPerUnit = 4;
  double elements = count_of(out.shape);
  for (const Tensor* input : inputs) elements += count_of(input->shape);
  return work::afford(static_cast<std::int64_t>(elements / kElementsPerUnit));
}

void check_limits(const Call& call, const Shape& shape) {
  if (shape.listed() > kMaxRank) {
    if (call.dialect().library != Library::NumPy && call.environment().computes_all)
      throw LimitExceeded{
          fmt::format("a tensor has at most {} axes, not {}", kMaxRank, shape.listed())};
    if (call.dialect().library != Library::NumPy) throw CannotTell{};
    call.fail(Fault::RankMismatch, "an array has at most {} axes, not {}", kMaxRank,
              shape.listed());
  }
  double count = 1;
  for (const Size size : shape.sizes) {
    if (!size.is_number()) continue;
    if (size.number() < 0) call.fail(Fault::InvalidSize, "the shape {} has a negative size", shape);
    count *= static_cast<double>(std::max<std::int64_t>(size.number(), 1));
  }
  if (count < 0x1p63) return;
  if (!shape.is_concrete() || count_of(shape) < 1) throw CannotTell{};
  call.fail(Fault::InvalidSize, "the shape {} has more elements than fit in 64 bits", shape);
}

Device common_device(const Call& call, const Inputs& inputs) {
  if (call.dialect().library != Library::Torch) return Device::Cpu;
  const Tensor* on_cpu = nullptr;
  const Tensor* on_cuda = nullptr;
  bool any_unknown = false;
  bool any_tensor = false;
  for (const Tensor* input : inputs) {
    if (input->strength == Strength::PythonScalar) continue;
    any_tensor = true;
    if (input->device == Device::Meta) return Device::Meta;
    if (input->device == Device::Unknown) any_unknown = true;
    if (input->device == Device::Cuda) on_cuda = input;
    // A 0-d tensor on the CPU counts as a number.
    if (input->device == Device::Cpu && input->shape.listed() > 0) on_cpu = input;
  }
  if (on_cpu != nullptr && on_cuda != nullptr)
    call.fail(Fault::DeviceMismatch,
              "the tensor of shape {} is on cuda but that of shape {} is on cpu", on_cuda->shape,
              on_cpu->shape);
  if (!any_tensor) return call.environment().settings.torch_default_device;
  return on_cuda != nullptr ? Device::Cuda : any_unknown ? Device::Unknown : Device::Cpu;
}

/// The size that two sizes broadcast to, or nothing if they cannot.
std::optional<Size> broadcast_size(Call& call, Size left, Size right) {
  if (left.identical(right)) return left.origin() != 0 ? left : right;
  if (right.is(1)) return left;
  if (left.is(1)) return right;
  const Truth same = fits(left, right);
  if (same == Truth::Yes) return left;
  // Declared sizes stand for all their values, so being 1 does not excuse two of them.
  const bool both_named =
      !left.known() && !right.known() && left.is_spelled() && right.is_spelled();
  const bool left_may_stretch = equal(left, 1) != Truth::No;
  const bool right_may_stretch = equal(right, 1) != Truth::No;
  if (same == Truth::No && (both_named || (!left_may_stretch && !right_may_stretch)))
    return std::nullopt;
  call.leave_undecided();
  if (!left_may_stretch && !right_may_stretch) {
    assume_equal(left, right);
    return right.is_spelled() && !left.is_number() ? right : left;
  }
  if (!left_may_stretch) return left;
  if (!right_may_stretch) return right;
  if (left.is_spelled() != right.is_spelled()) return left.is_spelled() ? left : right;
  return Size::unknown();
}

}  // namespace

bool Call::admits(Size condition) {
  const Truth truth = decide(condition);
  if (truth == Truth::Unknown) {
    leave_undecided();
    assume(condition, true);
  }
  return truth != Truth::No;
}

bool Call::admits_equal(Size left, Size right) {
  if (left.is_number() && right.is_number()) return left.number() == right.number();
  const Truth truth = fits(left, right);
  if (truth == Truth::Unknown) {
    leave_undecided();
    assume_equal(left, right);
  }
  return truth != Truth::No;
}

void Call::throw_failure(Fault fault, fmt::string_view format, fmt::format_args args,
                         const std::pair<Size, Size>* clash) {
  throw OpFailure{fault, fmt::vformat(format, args),
                  clash != nullptr ? std::optional(*clash) : std::nullopt};
}

Shape Call::require_rank(const Shape& shape, int rank, std::string_view what) {
  if (!shape.is_open() && shape.listed() == rank) return shape;
  const Shape known = shape.resolved();
  if (known.listed() > rank || equal(known.rank(), rank) == Truth::No)
    fail(Fault::RankMismatch, "{} must have {} {}, but has shape {}", what, rank, axes_word(rank),
         known);
  if (known.is_open()) leave_undecided();
  return assume_rank(known, rank);
}

Shape Call::require_min_rank(const Shape& shape, int rank, std::string_view what) {
  if (shape.listed() >= rank) return shape;
  Shape known = shape.resolved();
  if (known.listed() >= rank) return known;
  if (less(known.rank(), rank) == Truth::Yes)
    fail(Fault::RankMismatch, "{} must have at least {} {}, but has shape {}", what, rank,
         axes_word(rank), known);
  leave_undecided();
  return assume_min_rank(known, rank);
}

std::optional<int> Call::axis(Shape& shape, std::int64_t axis) {
  const bool fits_a_scalar = dialect_.scalars_have_an_axis && (axis == 0 || axis == -1);
  if (shape.is_open() && axis >= -kMaxRank && axis < kMaxRank) {
    const auto needed = static_cast<int>(axis < 0 ? -axis : axis + 1);
    if (needed > shape.listed()) leave_undecided();
    shape = assume_min_rank(shape.resolved(), needed);
    if (shape.is_open() && axis >= 0) return std::nullopt;
  }
  const int rank = shape.listed();
  if (rank == 0 && fits_a_scalar) return 0;
  if (axis < -rank || axis >= rank)
    fail(Fault::AxisOutOfRange, "axis {} is out of range for shape {}, which has {} {}", axis,
         shape, rank, axes_word(rank));
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Shape Call::broadcast(const Shape& left, const Shape& right) {
  const bool left_is_longer = left.listed() >= right.listed();
  const Shape& longer = left_is_longer ? left : right;
  const Shape& shorter = left_is_longer ? right : left;
  Shape out = longer;
  for (int axis = -1; axis >= -shorter.listed(); --axis) {
    const std::optional<Size> size = broadcast_size(*this, left[axis], right[axis]);
    if (!size)
      throw OpFailure{Fault::BroadcastMismatch,
                      fmt::format("cannot broadcast {} with {}: sizes {} and {} differ", left,
                                  right, left[axis], right[axis]),
                      std::pair(left[axis], right[axis])};
    out[axis] = *size;
  }
  if (!shorter.is_open() || (left.run.identical(right.run) && left.listed() == right.listed()))
    return out;
  for (int axis = 0; axis < longer.listed() - shorter.listed(); ++axis) {
    if (!out[axis].is(1)) leave_undecided();
    if (out[axis].is(1) || (!out[axis].is_spelled() && equal(out[axis], 1) != Truth::No))
      out[axis] = Size::unknown();
  }
  if (longer.is_open()) leave_undecided();
  const bool keeps_run = !longer.is_open() && left.listed() == right.listed();
  out.run = keeps_run ? shorter.run : Size::unknown();
  return out;
}

DType Call::default_float() const {
  if (dialect_.library == Library::Torch) return environment_.settings.torch_default_float;
  return dialect_.library == Library::Jax ? canonical(DType::Float64) : dialect_.default_float;
}

DType Call::default_int() const {
  return dialect_.library == Library::Jax ? canonical(DType::Int64) : dialect_.default_int;
}

DType Call::canonical(DType dtype) const {
  if (dialect_.library != Library::Jax || environment_.settings.jax_x64 == Truth::Yes) return dtype;
  constexpr std::pair<DType, DType> kNarrowed[] = {{DType::UInt64, DType::UInt32},
                                                   {DType::Int64, DType::Int32},
                                                   {DType::Float64, DType::Float32},
                                                   {DType::Complex128, DType::Complex64}};
  for (const auto& [wide, narrow] : kNarrowed)
    if (dtype == wide) return environment_.settings.jax_x64 == Truth::No ? narrow : DType::Unknown;
  return dtype;
}

Tensor Call::tensor(const Datum& datum) {
  using Kind = Datum::Kind;
  switch (datum.kind) {
    case Kind::Tensor: {
      Tensor tensor = *datum.tensor;
      if (!tensor.shape.is_concrete()) {
        tensor.shape = tensor.shape.resolved();
        if (!tensor.strides.empty() && tensor.strides.size() != tensor.shape.sizes.size()) {
          tensor.strides.clear();
          tensor.exact_strides = false;
        }
      }
      return tensor;
    }
    case Kind::Unknown:
      return Tensor::unknown(dialect_.library);
    case Kind::Bool:
    case Kind::Int:
    case Kind::Float:
    case Kind::UnknownFloat:
    case Kind::Complex:
      return python_scalar(*this, datum);
    default:
      break;
  }
  if (!dialect_.converts_lists)
    fail(Fault::InvalidType, "expected a tensor, not {}", datum.type_name());
  Tensor converted = from_literal(*this, datum, std::nullopt);
  if (dialect_.promotion == Dialect::Promotion::ExactMatch) converted.strength = Strength::Weak;
  return converted;
}

Tensor Call::shaped(const Shape& shape, DType dtype, const Inputs& inputs) {
  Tensor out{.shape = shape, .dtype = dtype, .library = dialect_.library};
  if (!shape.is_concrete()) out.shape = shape.resolved();
  check_limits(*this, out.shape);
  out.device = common_device(*this, inputs);
  for (const Tensor* input : inputs) out.is_presumed = out.is_presumed || input->is_presumed;
  // The libraries often give a result the memory order of its inputs.
  if (out.shape.is_open() || out.shape.listed() > 1)
    for (const Tensor* input : inputs)
      if (!input->exact_strides || input->is_contiguous() != Truth::Yes) out.exact_strides = false;
  return out;
}

bool Call::allocate(Tensor& out, const Inputs& inputs) {
  if (kind_of(out.dtype) == DTypeKind::Unknown || out.device == Device::Meta ||
      !out.shape.is_concrete())
    return false;
  // Tables of indices are worth more, since their values decide whether a lookup is in range.
  constexpr std::int64_t kStaticIndices = 1 << 16;
  const auto is_wanted = [&](const Tensor& tensor) {
    const bool holds_indices = is_integer(tensor.dtype) || tensor.dtype == DType::Bool;
    return environment_.computes_all ||
           count_of(tensor.shape) <=
               (holds_indices ? kStaticIndices : Environment::kStaticElements);
  };
  for (const Tensor* input : inputs)
    if (!input->has_data() || !is_wanted(*input)) return false;
  if (!is_wanted(out) || (!environment_.computes_all && !can_compute(out, inputs))) return false;
  give_storage(*this, out);
  return true;
}

void give_storage(const Call& call, Tensor& out) {
  const double bytes = count_of(out.shape) * static_cast<double>(item_size(out.dtype));
  const auto in_use = static_cast<double>(Storage::bytes_in_use());
  const double limit = std::min(static_cast<double>(call.environment().memory_limit), 0x1p62);
  if (!call.environment().computes_all) {
    // Static mode's tensors are weighed with the other values. Only a kernel's scratch is larger.
    constexpr double kLargestStatic = 1 << 20;
    if (bytes > kLargestStatic &&
        !work::afford(static_cast<std::int64_t>(std::min(bytes, 0x1p50) / work::kBytesPerUnit)))
      throw CannotTell{};
  } else if (in_use + bytes > limit) {
    throw LimitExceeded{
        fmt::format("a {} tensor of shape {} needs {}, which {}the memory limit of {}", out.dtype,
                    out.shape, kernels::describe_bytes(bytes),
                    bytes > limit ? "is over " : "with the other tensors is over ",
                    kernels::describe_bytes(limit))};
  }
  constexpr double kBytesWorthACheckpoint = 1 << 18;
  if (bytes >= kBytesWorthACheckpoint) Checkpoints::pass();
  out.storage = std::make_shared<Storage>(static_cast<std::size_t>(bytes));
}

}  // namespace tsensor
