// Discrete Fourier transforms along one axis. Models compose them for several.
#include "runtime/algorithms/fourier.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/op.hpp"
#include "runtime/ops/basic.hpp"

namespace tsensor::ops {
namespace {

using Complex = std::complex<double>;

struct Transform {
  std::string_view name;
  /// Whether the exponent is positive.
  bool inverse;
  /// Whether the input is real, so that half of the result says everything.
  bool halves_output;
  /// Whether the input is half of a Hermitian signal, so that the result is real.
  bool halves_input;
};

constexpr Transform kTransforms[] = {
    {"fft", false, false, false}, {"ifft", true, false, false}, {"rfft", false, true, false},
    {"ihfft", true, true, false}, {"hfft", false, false, true}, {"irfft", true, false, true},
};

/// The power of the length that the result is divided by.
double scale_power(Call& call, const Transform& transform, const std::string& norm) {
  if (norm == "ortho") return 0.5;
  if (norm != "backward" && norm != "forward")
    call.fail(Fault::InvalidArgument, R"(norm must be "backward", "ortho" or "forward", not "{}")",
              norm);
  return transform.inverse == (norm == "backward") ? 1 : 0;
}

void fill_transform(Call& call, const Tensor& x, const Transform& transform, int axis,
                    std::int64_t length, double power, Tensor& out) {
  if (out.shape.element_count().is(0)) return;
  const std::int64_t given = x.shape[axis].number();
  const std::int64_t kept = out.shape[axis].number();
  const std::int64_t used = std::min(given, transform.halves_input ? length / 2 + 1 : length);
  const std::int64_t lines = out.shape.element_count().number() / kept;
  std::int64_t inner = 1;
  for (int i = axis + 1; i < x.shape.listed(); ++i) inner *= x.shape[i].number();

  const Tensor input = packed(call, x, DType::Complex128);
  const Storage scratch(lines * length * sizeof(Complex));
  auto* signals = reinterpret_cast<Complex*>(scratch.bytes());
  std::fill_n(signals, lines * length, Complex());
  for (std::int64_t line = 0; line < lines; ++line) {
    const Complex* from = input.data<Complex>() + line / inner * given * inner + line % inner;
    Complex* signal = signals + line * length;
    for (std::int64_t i = 0; i < used; ++i) {
      if (transform.halves_input && i > 0) signal[length - i] = std::conj(from[i * inner]);
      signal[i] = from[i * inner];
    }
  }
  algorithms::fourier_transform(signals, lines, length, transform.inverse);
  const double scale = std::pow(static_cast<double>(length), -power);
  for (std::int64_t line = 0; line < lines; ++line) {
    const std::int64_t start = line / inner * kept * inner + line % inner;
    for (std::int64_t i = 0; i < kept; ++i) {
      const Complex value = signals[line * length + i] * scale;
      if (transform.halves_input) {
        out.data<double>()[start + i * inner] = value.real();
      } else {
        out.data<Complex>()[start + i * inner] = value;
      }
    }
  }
}

Tensor fft(Call& call, const std::string& name, const Tensor& x, std::optional<Size> points,
           std::int64_t axis, const std::optional<std::string>& norm) {
  const Transform* transform = std::find_if(std::begin(kTransforms), std::end(kTransforms),
                                            [&](const Transform& row) { return row.name == name; });
  if (transform == std::end(kTransforms)) throw CannotTell{};
  const double power = scale_power(call, *transform, norm.value_or("backward"));
  if (x.dtype == DType::String || (transform->halves_output && is_complex(x.dtype)))
    call.fail(Fault::DtypeMismatch, "{} cannot transform {} values", name, x.dtype);
  const bool is_exact = is_integer(x.dtype) || x.dtype == DType::Bool;
  const DType real = is_exact ? call.default_float() : real_part_of(x.dtype);
  const DType complex = real == DType::Unknown   ? real
                        : real == DType::Float64 ? DType::Complex128
                                                 : DType::Complex64;
  const DType dtype = transform->halves_input ? real : complex;

  Shape shape = call.require_min_rank(x.shape, 1, "the signal");
  const std::optional<int> position = call.axis(shape, axis);
  if (!position) return call.shaped(Shape::unknown(), dtype, {&x});
  const Size given = shape[*position];
  const Size length = points.value_or(transform->halves_input ? 2 * (given - 1) : given);
  call.require(is_less(0, length), Fault::InvalidSize,
               "{} along axis {} of {} needs at least one point, but has {}", name, axis, shape,
               length);
  shape[*position] = transform->halves_output ? floor_div(length, 2) + 1 : length;
  const Tensor exact = call.result(
      shape, transform->halves_input ? DType::Float64 : DType::Complex128, {&x}, [&](Tensor& out) {
        fill_transform(call, x, *transform, *position, length.resolved().number(), power, out);
      });
  return exact.has_data() ? cast(call, exact, dtype) : call.shaped(shape, dtype, {&x});
}

constexpr Op kFourierOps[] = {
    declare<fft>("fft",
                 "fft(name, x, n, axis, norm): the transform called 'fft', 'ifft', 'rfft', "
                 "'irfft', 'hfft' or 'ihfft', of the axis cut or padded to n points."),
};
const OpFamily kFourierFamily(kFourierOps);

}  // namespace
}  // namespace tsensor::ops
