#include "runtime/kernels/elements.hpp"

#include <bit>
#include <cmath>
#include <complex>
#include <cstring>
#include <functional>
#include <type_traits>

#include "runtime/kernels/kernels.hpp"
#include "runtime/kernels/parallel.hpp"

namespace tsensor::kernels {
namespace {

constexpr int kDoubleBias = 1023;
constexpr int kDoubleFraction = 52;

constexpr double power_of_two(int exponent) {
  return std::bit_cast<double>(std::int64_t{exponent + kDoubleBias} << kDoubleFraction);
}

/// A 16-bit IEEE-style float with this many fraction bits.
template <int Fraction>
struct ShortFloat {
  static constexpr int kBias = (1 << (14 - Fraction)) - 1;
  static constexpr int kOne = 1 << Fraction;
  static constexpr int kInfinity = (2 * kBias + 1) * kOne;
  static constexpr int kSign = 0x8000;

  std::uint16_t bits;

  [[gnu::noinline]] static ShortFloat nearest(double value) {
    const double magnitude = std::abs(value);
    int bits = std::isnan(value) ? kInfinity + kOne / 2 : kInfinity;
    if (magnitude < power_of_two(kBias + 1)) {
      const int exponent = std::max(
          static_cast<int>(std::bit_cast<std::int64_t>(magnitude) >> kDoubleFraction) - kDoubleBias,
          1 - kBias);
      // A significand that rounds up to 2 carries into the exponent.
      bits = (exponent + kBias - 1) * kOne +
             static_cast<int>(std::rint(magnitude * power_of_two(Fraction - exponent)));
    }
    return {static_cast<std::uint16_t>(std::signbit(value) ? bits | kSign : bits)};
  }

  [[gnu::noinline]] double value() const {
    const int rest = bits & ~kSign;
    const int exponent = std::max(rest / kOne, 1);
    double magnitude = (rest - (exponent - 1) * kOne) * power_of_two(exponent - kBias - Fraction);
    if (rest >= kInfinity) magnitude = rest == kInfinity ? HUGE_VAL : NAN;
    return (bits & kSign) != 0 ? -magnitude : magnitude;
  }
};
using Half = ShortFloat<10>;

template <typename Part>
struct Pair {
  Part real;
  Part imaginary;
};

/// Any byte may turn up in a bool tensor that views another dtype.
enum class Flag : std::uint8_t {};

template <typename T>
auto widen(T value) {
  if constexpr (requires { value.imaginary; }) {
    return std::complex<double>(widen(value.real), widen(value.imaginary));
  } else if constexpr (requires { value.bits; }) {
    return value.value();
  } else if constexpr (std::is_same_v<T, Flag>) {
    return value != Flag{} ? 1 : 0;
  } else {
    return value;
  }
}

/// NaN and values out of range give what x86 gives, which C++ leaves undefined.
std::int64_t truncate(double value) {
  if (value >= 0x1p63 && value < 0x1p64)
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(value));
  return std::abs(value) < 0x1p63 ? static_cast<std::int64_t>(value) : INT64_MIN;
}

template <typename To, typename Wide>
To narrowed(Wide value) {
  if constexpr (std::is_same_v<To, Flag>) {
    return static_cast<Flag>(value != Wide(0));
  } else if constexpr (requires(To to) { to.imaginary; }) {
    using Part = decltype(To::real);
    return {narrowed<Part>(std::real(value)), narrowed<Part>(std::imag(value))};
  } else if constexpr (!std::is_arithmetic_v<Wide>) {
    return narrowed<To>(value.real());
  } else if constexpr (requires(To to) { to.bits; }) {
    return To::nearest(static_cast<double>(value));
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<Wide>) {
    return static_cast<To>(truncate(value));
  } else {
    return static_cast<To>(value);
  }
}

/// Calls `use` with a value of the type that stores `dtype`.
template <typename Use>
void with_stored_type(DType dtype, const Use& use) {
  switch (dtype) {
    case DType::Unknown:
      return;
    case DType::Bool:
      return use(Flag{});
    case DType::UInt8:
      return use(std::uint8_t{});
    case DType::UInt16:
      return use(std::uint16_t{});
    case DType::UInt32:
      return use(std::uint32_t{});
    case DType::UInt64:
      return use(std::uint64_t{});
    case DType::Int8:
      return use(std::int8_t{});
    case DType::Int16:
      return use(std::int16_t{});
    case DType::Int32:
      return use(std::int32_t{});
    case DType::Int64:
    case DType::String:
      return use(std::int64_t{});
    case DType::Float16:
      return use(Half{});
    case DType::BFloat16:
      return use(ShortFloat<7>{});
    case DType::Float32:
      return use(float{});
    case DType::Float64:
      return use(double{});
    case DType::Complex32:
      return use(Pair<Half>{});
    case DType::Complex64:
      return use(Pair<float>{});
    case DType::Complex128:
      return use(Pair<double>{});
  }
}

/// The types between which conversions are frequent enough to deserve a vector loop.
template <typename T>
constexpr bool kIsCommon =
    std::is_same_v<T, Flag> || std::is_floating_point_v<T> || std::is_same_v<T, std::uint8_t> ||
    std::is_same_v<T, std::int32_t> || std::is_same_v<T, std::int64_t>;

template <typename From, typename To>
void convert_as(const Line& from, const Line& to, std::int64_t count) {
  const auto* source = reinterpret_cast<const From*>(from.data);
  auto* target = reinterpret_cast<To*>(to.data);
  if constexpr (kIsCommon<From> && kIsCommon<To> && !std::is_same_v<From, To>) {
    if (count > 1 && from.step == 1 && to.step == 1) {
#pragma omp simd
      for (std::int64_t i = 0; i < count; ++i) target[i] = narrowed<To>(widen(source[i]));
      return;
    }
  }
  const std::int64_t source_step = from.step;
  const std::int64_t target_step = to.step;
  for (std::int64_t i = 0; i < count; ++i) {
    if constexpr (std::is_same_v<From, To>) {
      target[i * target_step] = source[i * source_step];
    } else {
      target[i * target_step] = narrowed<To>(widen(source[i * source_step]));
    }
  }
}

/// Copies the first element of a contiguous line over the rest, in ever longer blocks.
void repeat_first(const Line& line, std::int64_t count) {
  constexpr std::size_t kLongestBlock = 1 << 14;
  const std::size_t width = item_size(line.dtype);
  for (std::size_t done = width; done < count * width;) {
    const std::size_t block = std::min({done, count * width - done, kLongestBlock});
    std::memcpy(line.data + done, line.data, block);
    done += block;
  }
}

/// Copies in tiles if the last two axes are swapped in the source, which lines would do slowly.
template <typename T>
bool copy_transposed(const Walk& walk) {
  constexpr std::int64_t kTile = 32;
  if (walk.axes().size() < 2) return false;
  const Walk::Axis rows = walk.axes()[walk.axes().size() - 2];
  const Walk::Axis columns = walk.axes().back();
  if (columns.strides[0] != 1 || rows.strides[1] != 1 || columns.strides[1] <= 1) return false;
  const std::int64_t bands = (rows.size + kTile - 1) / kTile;
  const std::int64_t matrices = walk.element_count() / (rows.size * columns.size);
  const auto copy_bands = [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t band = begin; band < end; ++band) {
      const std::int64_t row = band % bands * kTile;
      const Walk::Lines lines = walk.lines_at((band / bands * rows.size + row) * columns.size);
      for (std::int64_t column = 0; column < columns.size; column += kTile)
        loops<T>().transpose(reinterpret_cast<const T*>(lines[1].from(column).data),
                             columns.strides[1], reinterpret_cast<T*>(lines[0].data) + column,
                             rows.strides[0], std::min(kTile, rows.size - row),
                             std::min(kTile, columns.size - column));
    }
  };
  parallel_for(matrices * bands, grain_for(kTile * columns.size), copy_bands);
  return true;
}

}  // namespace

void convert(const Line& from, const Line& to, std::int64_t count) {
  if (count > 1 && from.step == 0 && to.step == 1) {
    convert(from, to, 1);
    return repeat_first(to, count);
  }
  if (count > 1 && from.dtype == to.dtype && from.step == 1 && to.step == 1) {
    std::memmove(to.data, from.data, count * item_size(to.dtype));
    return;
  }
  with_stored_type(from.dtype, [&](auto source) {
    with_stored_type(to.dtype, [&](auto target) {
      convert_as<decltype(source), decltype(target)>(from, to, count);
    });
  });
}

DType compute_dtype(DType dtype) {
  if (is_complex(dtype)) return DType::Complex128;
  if (is_float(dtype)) return dtype == DType::Float64 ? dtype : DType::Float32;
  return dtype == DType::UInt64 ? dtype : DType::Int64;
}

Walk::Walk(const Inputs& tensors) {
  const Shape& shape = (*tensors.begin())->shape;
  SmallVector<Axis, 4> all(shape.sizes.size(), Axis{});
  for (const Tensor* tensor : tensors) {
    const std::size_t slot = tensor_count_++;
    first_[slot] = {tensor->data(), tensor->dtype};
    widths_[slot] = static_cast<std::int64_t>(item_size(tensor->dtype));
    const int missing = shape.listed() - tensor->shape.listed();
    std::int64_t row_major = 1;
    for (int axis = tensor->shape.listed() - 1; axis >= std::max(0, -missing); --axis) {
      const std::int64_t size = tensor->shape[axis].number();
      if (size != 1)
        all[axis + missing].strides[slot] =
            tensor->strides.empty() ? row_major : tensor->strides[axis].number();
      row_major *= size;
    }
  }
  for (int i = 0; i < shape.listed(); ++i) all[i].size = shape[i].number();
  if (!(*tensors.begin())->strides.empty())
    std::ranges::stable_sort(all, std::greater(),
                             [](const Axis& axis) { return std::abs(axis.strides[0]); });
  for (const Axis& axis : all) {
    element_count_ *= axis.size;
    if (axis.size == 1) continue;
    bool merges = !axes_.empty();
    for (std::size_t slot = 0; merges && slot < tensor_count_; ++slot)
      merges = axes_.back().strides[slot] == axis.strides[slot] * axis.size;
    if (merges) {
      axes_.back() = {axes_.back().size * axis.size, axis.strides};
    } else {
      axes_.push_back(axis);
    }
  }
  if (axes_.empty()) axes_.push_back({1, {1, 1, 1, 1}});
  // Tiles need the second tensor's contiguous axis beside the first's.
  Axis* const last = axes_.end() - 1;
  Axis* const contiguous =
      std::find_if(axes_.begin(), last, [](const Axis& axis) { return axis.strides[1] == 1; });
  if (contiguous != last && last->strides[1] > 1) std::rotate(contiguous, contiguous + 1, last);
  for (std::size_t slot = 0; slot < tensor_count_; ++slot)
    first_[slot].step = axes_.back().strides[slot];
}

Walk::Lines Walk::lines_at(std::int64_t position) const {
  Lines lines = first_;
  for (const Axis* axis = axes_.end(); position != 0;) {
    --axis;
    const std::int64_t index = position % axis->size;
    position /= axis->size;
    for (std::size_t slot = 0; slot < tensor_count_; ++slot)
      lines[slot].data += index * axis->strides[slot] * widths_[slot];
  }
  return lines;
}

void copy(const Tensor& from, const Tensor& to) {
  const Walk walk({&to, &from});
  if (walk.element_count() == 0) return;
  if (from.dtype == to.dtype) {
    if (item_size(to.dtype) == sizeof(float) && copy_transposed<float>(walk)) return;
    if (item_size(to.dtype) == sizeof(double) && copy_transposed<double>(walk)) return;
  }
  parallel_for(walk.element_count(), grain_for(0), [&](std::int64_t begin, std::int64_t end) {
    walk.over(begin, end, INT64_MAX, [](const Walk::Lines& lines, std::int64_t count) {
      convert(lines[1], lines[0], count);
    });
  });
}

}  // namespace tsensor::kernels
