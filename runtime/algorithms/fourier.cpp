#include "runtime/algorithms/fourier.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numbers>
#include <unsupported/Eigen/FFT>
#include <vector>

namespace tsensor::algorithms {
namespace {

using Complex = std::complex<double>;
using Signal = std::vector<Complex>;

/// Eigen's transform takes time in proportion to the largest prime factor of the length.
constexpr std::int64_t kLargestDirectFactor = 61;

bool has_only_small_factors(std::int64_t length) {
  for (std::int64_t factor = 2; factor <= kLargestDirectFactor; ++factor)
    while (length % factor == 0) length /= factor;
  return length == 1;
}

void transform_directly(Complex* signals, std::int64_t count, std::int64_t length) {
  Eigen::FFT<double> plan;
  Signal spectrum(length);
  for (Complex* signal = signals; signal != signals + count * length; signal += length) {
    plan.fwd(spectrum.data(), signal, length);
    std::copy(spectrum.begin(), spectrum.end(), signal);
  }
}

/// Bluestein's algorithm: the transform as a convolution, whose length can be a power of two.
void transform_by_convolution(Complex* signals, std::int64_t count, std::int64_t length) {
  const auto padded = static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(2 * length));
  Signal chirp(length);
  Signal work(padded);
  for (std::int64_t k = 0; k < length; ++k) {
    const auto turn = static_cast<double>(k * k % (2 * length)) / static_cast<double>(length);
    chirp[k] = std::polar(1.0, -std::numbers::pi * turn);
    work[k] = work[(padded - k) % padded] = std::conj(chirp[k]);
  }
  Eigen::FFT<double> plan;
  Signal filter(padded);
  Signal spectrum(padded);
  plan.fwd(filter.data(), work.data(), padded);
  for (Complex* signal = signals; signal != signals + count * length; signal += length) {
    for (std::int64_t k = 0; k < padded; ++k) work[k] = k < length ? signal[k] * chirp[k] : 0;
    plan.fwd(spectrum.data(), work.data(), padded);
    for (std::int64_t k = 0; k < padded; ++k) spectrum[k] *= filter[k];
    plan.inv(work.data(), spectrum.data(), padded);
    for (std::int64_t k = 0; k < length; ++k) signal[k] = work[k] * chirp[k];
  }
}

}  // namespace

void fourier_transform(Complex* signals, std::int64_t count, std::int64_t length, bool inverse) {
  if (length < 2) return;
  if (has_only_small_factors(length)) {
    transform_directly(signals, count, length);
  } else {
    transform_by_convolution(signals, count, length);
  }
  // The inverse transform is the forward one at the negated frequencies.
  if (inverse)
    for (Complex* signal = signals; signal != signals + count * length; signal += length)
      std::reverse(signal + 1, signal + length);
}

}  // namespace tsensor::algorithms
