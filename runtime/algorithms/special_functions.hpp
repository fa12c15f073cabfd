#pragma once

#include <cstdint>

/// Real functions that the C++ library lacks, or defines differently from the array libraries.
namespace tsensor::algorithms {

double log_gamma(double x);
double digamma(double x);
/// The sum of `(q + k)^-s` over k from 0.
double hurwitz_zeta(double s, double q);
double polygamma(double order, double x);
/// The regularised lower incomplete gamma function.
double incomplete_gamma(double a, double x);
double inverse_erf(double y);
/// The modified Bessel function of the first kind, of order 0 or 1.
double bessel_i(int order, double x);
double log_add_exp(double a, double b);

/// Python's `//` and `%`, with NumPy's results for a zero divisor.
double floor_divide(double a, double b);
double floor_remainder(double a, double b);
std::int64_t floor_divide(std::int64_t a, std::int64_t b);
std::int64_t floor_remainder(std::int64_t a, std::int64_t b);
/// Wraps on overflow, and truncates for a negative exponent.
std::int64_t integer_power(std::int64_t base, std::int64_t exponent);

}  // namespace tsensor::algorithms
