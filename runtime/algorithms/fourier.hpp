#pragma once

#include <complex>
#include <cstdint>

namespace tsensor::algorithms {

/// Replaces each of `count` consecutive signals of `length` elements by its discrete Fourier
/// transform. Neither direction is scaled. Takes O(n log n) for every length.
void fourier_transform(std::complex<double>* signals, std::int64_t count, std::int64_t length,
                       bool inverse);

}  // namespace tsensor::algorithms
