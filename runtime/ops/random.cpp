// Random tensors. The samples are tsensor's own, so they are drawn only when a script is run.
#include <cmath>
#include <cstdint>
#include <numbers>
#include <string>

#include "runtime/kernels/elements.hpp"
#include "runtime/kernels/parallel.hpp"
#include "runtime/op.hpp"

namespace tsensor::ops {
namespace {

/// SplitMix64, whose nth number can be computed without the earlier ones.
constexpr std::uint64_t kStep = 0x9e3779b97f4a7c15;

std::uint64_t mixed(std::uint64_t state) {
  state = (state ^ (state >> 30)) * 0xbf58476d1ce4e5b9;
  state = (state ^ (state >> 27)) * 0x94d049bb133111eb;
  return state ^ (state >> 31);
}

/// Fractions with no more bits than this are exact in the dtype, so they cannot round up to 1.
int significant_bits(DType dtype) {
  if (dtype == DType::BFloat16) return 8;
  return dtype == DType::Float16 ? 11 : dtype == DType::Float32 ? 24 : 53;
}

void draw(std::uint64_t& state, bool is_normal, const Tensor& out) {
  constexpr std::int64_t kPiece = 512;
  const DType dtype = real_part_of(out.dtype);
  const std::int64_t count = out.shape.element_count().number() * (is_complex(out.dtype) ? 2 : 1);
  const double variance = is_complex(out.dtype) ? 0.5 : 1;
  const int bits = is_normal ? 53 : significant_bits(dtype);
  const double unit = std::ldexp(1.0, -bits);
  const auto draw_pieces = [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t first = begin * kPiece; first < end * kPiece; first += kPiece) {
      const std::int64_t length = std::min(kPiece, count - first);
      double values[kPiece];
      for (std::int64_t i = 0; i < length + length % 2; ++i)
        values[i] =
            static_cast<double>(mixed(state + (first + i + 1) * kStep) >> (64 - bits)) * unit;
      // The Box-Muller transform.
      for (std::int64_t i = 0; is_normal && i < length; i += 2) {
        const double radius = std::sqrt(-2 * variance * std::log(1 - values[i]));
        const double angle = 2 * std::numbers::pi * values[i + 1];
        values[i] = radius * std::cos(angle);
        values[i + 1] = radius * std::sin(angle);
      }
      kernels::convert(kernels::line_at(values, DType::Float64),
                       kernels::Line{out.data(), dtype}.from(first), length);
    }
  };
  kernels::parallel_for((count + kPiece - 1) / kPiece, kernels::grain_for(kPiece), draw_pieces);
  state += (count + count % 2) * kStep;
}

Tensor sample(Call& call, const std::string& distribution, const Shape& shape, DType dtype) {
  if (distribution != "uniform" && distribution != "normal") throw CannotTell{};
  for (const Size size : shape.sizes)
    if (decide(is_less(size, 0)) != Truth::No)
      call.require(is_less(-1, size), Fault::InvalidSize, "the shape {} has a negative size",
                   shape);
  Tensor out = call.shaped(shape, call.canonical(dtype), {});
  Environment& environment = call.environment();
  if (environment.draws_samples && dtype != DType::String && call.allocate(out, {}))
    draw(environment.random_state, distribution == "normal", out);
  return out;
}

void seed(Call& call, Size number) {
  call.environment().random_state = mixed(static_cast<std::uint64_t>(number.known().value_or(0)));
}

constexpr Op kRandomOps[] = {
    declare<sample>("random",
                    "random(distribution, shape, dtype): 'uniform' samples from 0 up to 1, or "
                    "standard 'normal' ones. They have data only when a script is run."),
    declare<seed>("seed", "seed(n): restarts the samples."),
};
const OpFamily kRandomFamily(kRandomOps);

}  // namespace
}  // namespace tsensor::ops
