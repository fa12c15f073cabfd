// The normalising layers. Each centres and scales groups of elements, and they differ in the
// groups.
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "runtime/op.hpp"
#include "runtime/ops/windows.hpp"

namespace tsensor::ops {
namespace {

using Parameter = std::optional<Tensor>;

/// The elements of an optional tensor, or a constant in its absence.
std::vector<double> elements_or(const Parameter& tensor, std::int64_t count, double absent) {
  std::vector<double> elements(count, absent);
  for (std::int64_t i = 0; tensor && i < count; ++i) elements[i] = tensor->real_at(i);
  return elements;
}

/// One group of elements: `runs` stretches of `length`, whose starts are `stride` apart.
struct Group {
  std::int64_t first;
  std::int64_t length;
  std::int64_t runs = 1;
  std::int64_t stride = 0;

  double count() const { return static_cast<double>(runs * length); }
  template <typename Visit>
  void for_each(const Visit& visit) const {
    for (std::int64_t run = 0, start = first; run < runs; ++run, start += stride)
      for (std::int64_t at = start; at < start + length; ++at) visit(at);
  }
};

struct Moments {
  double mean = 0;
  double variance = 0;

  double scale(double epsilon) const { return 1 / std::sqrt(variance + epsilon); }
};

template <typename T>
Moments moments_of(const T* values, const Group& group, bool centres) {
  double sum = 0;
  double squares = 0;
  if (centres) group.for_each([&](std::int64_t at) { sum += values[at]; });
  const double mean = sum / group.count();
  group.for_each([&](std::int64_t at) { squares += (values[at] - mean) * (values[at] - mean); });
  return {mean, squares / group.count()};
}

template <typename T>
void standardize(const T* values, const Group& group, const Moments& moments, double epsilon,
                 double weight, double bias, T* out) {
  const auto mean = static_cast<T>(moments.mean);
  const auto factor = static_cast<T>(moments.scale(epsilon) * weight);
  const auto offset = static_cast<T>(bias);
  group.for_each([=](std::int64_t at) { out[at] = (values[at] - mean) * factor + offset; });
}

/// The tensors that a norm reads, which it checks as they are added.
class NormOperands {
 public:
  NormOperands(Call& call, const Tensor& x, std::string_view layer)
      : call_(call), x_(x), layer_(layer), inputs_{&x} {
    call.require(!is_integer(x.dtype) && x.dtype != DType::Bool, Fault::DtypeMismatch,
                 "a {} takes floating-point numbers, not {}", layer, x.dtype);
  }

  void add(const Parameter& parameter, std::string_view what) {
    if (!parameter) return;
    require_same_device(call_, x_, *parameter, what);
    inputs_.add(*parameter);
    // A narrow input may keep its parameters in single precision, and autocast converts the rest.
    const bool is_wide = x_.dtype == DType::Float32 || x_.dtype == DType::Float64;
    if (is_wide && parameter->dtype != DType::Unknown &&
        call_.environment().settings.autocast == Truth::No)
      call_.require(parameter->dtype == x_.dtype, Fault::DtypeMismatch,
                    "the input of the {} is {} but its {} is {}", layer_, x_.dtype, what,
                    parameter->dtype);
  }

  void add_per_channel(const Parameter& parameter, std::string_view what, const Shape& input,
                       Size channels) {
    if (!parameter) return;
    const Shape& shape = parameter->shape;
    const Size count = !shape.is_open() && shape.listed() == 1 ? shape[0] : shape.element_count();
    call_.require_equal(channels, count, Fault::SizeMismatch,
                        "the input {} has {} channels, but the {} of the {} has {}", input,
                        channels, what, layer_, count);
    add(parameter, what);
  }

  const Inputs& inputs() const { return inputs_; }

  Tensor shaped(const Shape& shape) const {
    const bool may_widen = x_.device != Device::Cpu && x_.dtype != DType::Float64 &&
                           call_.environment().settings.autocast != Truth::No;
    return call_.shaped(shape, may_widen ? DType::Unknown : x_.dtype, inputs_);
  }

 private:
  Call& call_;
  const Tensor& x_;
  std::string_view layer_;
  Inputs inputs_;
};

bool is_real(const Datum& datum) {
  return datum.is(Datum::Kind::Float) || (datum.is(Datum::Kind::Int) && datum.integer.known());
}

double real_of(Call& call, const Datum& datum) {
  double value = 0;
  read(call, datum, value);
  return value;
}

Tensor layer_norm(Call& call, const Tensor& x, const Shape& given, const Parameter& weight,
                  const Parameter& bias, const Datum& epsilon, bool centres) {
  NormOperands operands(call, x, centres ? "layer norm" : "root-mean-square norm");
  call.require(given.is_open() || given.listed() > 0, Fault::RankMismatch,
               "the normalized shape needs at least one axis");
  Shape shape = call.require_min_rank(x.shape, given.listed(), "the input to normalize");
  for (int i = -given.listed(); i < 0; ++i) {
    const Size size =
        call.require_equal(shape[i], given[i], Fault::SizeMismatch,
                           "the input {} does not end in the normalized shape {}", shape, given);
    shape[i] = size;
  }
  for (const auto& [parameter, what] : {std::pair(&weight, "weight"), std::pair(&bias, "bias")}) {
    if (centres) operands.add(*parameter, what);
    if (!*parameter || given.is_open()) continue;
    const Shape own = call.require_rank((*parameter)->shape, given.listed(), what);
    for (int i = 0; i < given.listed(); ++i)
      call.require_equal(own[i], given[i], Fault::SizeMismatch,
                         "the {} {} does not have the normalized shape {}", what, own, given);
  }
  Inputs inputs = operands.inputs();
  if (!centres && weight) inputs.add(*weight);
  Tensor out = operands.shaped(shape);
  if (centres) out.exact_strides = true;
  if (!is_real(epsilon) || given.is_open()) return out;

  compute_real(call, out, inputs, [&]<typename T>(T* values, DType dtype) {
    const Tensor plain = packed(call, x, dtype);
    const int split = shape.listed() - given.listed();
    const std::int64_t length = count_between(x.shape, split, shape.listed());
    const std::vector<double> factors = elements_or(weight, length, 1);
    const std::vector<double> offsets = elements_or(bias, length, 0);
    for (std::int64_t row = 0, rows = count_between(x.shape, 0, split); row < rows; ++row) {
      const T* from = plain.data<T>() + row * length;
      const Moments moments = moments_of(from, {0, length}, centres);
      const double scale = moments.scale(real_of(call, epsilon));
      for (std::int64_t i = 0; i < length; ++i)
        *values++ = static_cast<T>((from[i] - moments.mean) * scale * factors[i] + offsets[i]);
    }
  });
  return out;
}

Size channels_of(const Shape& shape) { return shape.is_open() ? Size::unknown() : shape[1]; }

Tensor group_norm(Call& call, const Tensor& x, Size groups, const Parameter& weight,
                  const Parameter& bias, const Datum& epsilon) {
  NormOperands operands(call, x, "norm");
  const Shape shape = call.require_min_rank(x.shape, 2, "the input of a group norm");
  const Size channels = channels_of(shape);
  call.require(is_less(0, groups), Fault::InvalidArgument,
               "the number of groups must be positive, not {}", groups);
  operands.add_per_channel(weight, "weight", shape, channels);
  operands.add_per_channel(bias, "bias", shape, channels);
  call.require_equal(floor_mod(channels, groups), 0, Fault::UnevenSplit,
                     "the {} channels of {} do not divide into {} groups", channels, shape, groups);
  Tensor out = operands.shaped(shape);
  doubt_layout(out, {&x});
  if (!is_real(epsilon) || !groups.known()) return out;

  compute_real(call, out, operands.inputs(), [&]<typename T>(T* values, DType dtype) {
    const Tensor plain = packed(call, x, dtype);
    const std::int64_t count = channels.number();
    const std::int64_t members = count / groups.known().value_or(1);
    const std::int64_t length = count_between(shape, 2, shape.listed());
    const std::vector<double> factors = elements_or(weight, count, 1);
    const std::vector<double> offsets = elements_or(bias, count, 0);
    Moments moments;
    for (std::int64_t i = 0; i < shape[0].number() * count; ++i) {
      if (i % members == 0)
        moments = moments_of(plain.data<T>(), {i * length, members * length}, true);
      standardize(plain.data<T>(), {i * length, length}, moments, real_of(call, epsilon),
                  factors[i % count], offsets[i % count], values);
    }
  });
  return out;
}

Tensor batch_norm(Call& call, const Tensor& x, const Parameter& mean, const Parameter& variance,
                  const Parameter& weight, const Parameter& bias, const Datum& epsilon,
                  bool in_training) {
  NormOperands operands(call, x, "batch norm");
  const Shape shape = call.require_min_rank(x.shape, 2, "the input of a batch norm");
  const Size channels = channels_of(shape);
  operands.add_per_channel(mean, "running mean", shape, channels);
  operands.add_per_channel(variance, "running variance", shape, channels);
  operands.add_per_channel(weight, "weight", shape, channels);
  operands.add_per_channel(bias, "bias", shape, channels);
  Tensor out = operands.shaped(shape);
  doubt_layout(out, {&x});
  if (!is_real(epsilon)) return out;

  compute_real(call, out, operands.inputs(), [&]<typename T>(T* values, DType dtype) {
    const Tensor plain = packed(call, x, dtype);
    const std::int64_t count = channels.number();
    const std::int64_t length = count_between(shape, 2, shape.listed());
    const std::vector<double> factors = elements_or(weight, count, 1);
    const std::vector<double> offsets = elements_or(bias, count, 0);
    for (std::int64_t i = 0; i < count; ++i) {
      const Group group{i * length, length, shape[0].number(), count * length};
      const Moments moments = !in_training && mean && variance
                                  ? Moments{mean->real_at(i), variance->real_at(i)}
                                  : moments_of(plain.data<T>(), group, true);
      standardize(plain.data<T>(), group, moments, real_of(call, epsilon), factors[i], offsets[i],
                  values);
    }
  });
  return out;
}

constexpr Op kNormalizationOps[] = {
    declare<layer_norm>("layer_norm",
                        "layer_norm(x, shape, weight, bias, epsilon, centres): normalizes over the "
                        "last axes, which have that shape."),
    declare<group_norm>("group_norm",
                        "group_norm(x, groups, weight, bias, epsilon): normalizes each sample's "
                        "groups of channels, which are on axis 1."),
    declare<batch_norm>(
        "batch_norm",
        "batch_norm(x, mean, variance, weight, bias, epsilon, in_training): normalizes each "
        "channel, by the batch's own statistics in training."),
};
const OpFamily kNormalizationFamily(kNormalizationOps);

}  // namespace
}  // namespace tsensor::ops
