#include "runtime/algorithms/special_functions.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numbers>

namespace tsensor::algorithms {
namespace {

using std::numbers::pi;

/// B(2), B(4), ..., for the asymptotic series, which are accurate from `kAsymptotic` on.
constexpr double kBernoulli[] = {1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
                                 5.0 / 66, -691.0 / 2730, 7.0 / 6};
constexpr double kAsymptotic = 16;
constexpr double kNegligible = 1e-17;
constexpr int kMaxSeriesTerms = 100'000;

bool is_pole(double x) { return x <= 0 && x == std::floor(x); }

}  // namespace

double log_gamma(double x) {
  // std::lgamma writes a global, so threads cannot share it.
  int sign = 0;
  return ::lgamma_r(x, &sign);
}

double digamma(double x) {
  if (x == 0) return std::copysign(HUGE_VAL, -x);
  if (is_pole(x)) return NAN;
  if (x < 0) return digamma(1 - x) - pi / std::tan(pi * (x - std::floor(x)));
  double result = 0;
  while (x < kAsymptotic) result -= 1 / x++;
  result += std::log(x) - 0.5 / x;
  for (int k = 1; k <= std::ssize(kBernoulli); ++k)
    result -= kBernoulli[k - 1] / (2 * k * std::pow(x, 2 * k));
  return result;
}

double hurwitz_zeta(double s, double q) {
  if (s < 1 || q < -kMaxSeriesTerms) return NAN;
  if (s == 1 || is_pole(q)) return HUGE_VAL;
  double sum = 0;
  for (int k = 0; k < kAsymptotic || q < kAsymptotic; ++k) sum += std::pow(q++, -s);
  // The rest, by the Euler-Maclaurin formula.
  const double first = std::pow(q, -s);
  sum += first * (q / (s - 1) + 0.5);
  double factor = first * s / (2 * q);
  for (int k = 1; k <= std::ssize(kBernoulli); ++k) {
    sum += kBernoulli[k - 1] * factor;
    factor *= (s + 2 * k - 1) * (s + 2 * k) / ((2 * k + 1) * (2 * k + 2) * q * q);
  }
  return sum;
}

double polygamma(double order, double x) {
  if (order == 0) return digamma(x);
  return (std::fmod(order, 2) == 0 ? -1 : 1) * std::tgamma(order + 1) * hurwitz_zeta(order + 1, x);
}

double incomplete_gamma(double a, double x) {
  if (!(a >= 0 && x >= 0) || (a == 0 && x == 0)) return NAN;
  if (x == 0 || std::isinf(a)) return 0;
  if (a == 0 || x > 2 * a + 100) return 1;
  double term = std::exp(a * std::log(x) - x - log_gamma(a + 1));
  if (term == 0) return x > a ? 1 : 0;
  double sum = term;
  for (int k = 1; k < kMaxSeriesTerms && term > sum * kNegligible; ++k) sum += term *= x / (a + k);
  return std::min(sum, 1.0);
}

double inverse_erf(double y) {
  const double target = std::abs(y);
  if (!(target < 1)) return target == 1 ? y * HUGE_VAL : NAN;
  // erf(x)^2 is close to 1 - exp(-4 x^2 / pi), and Newton's method does the rest.
  double x = std::sqrt(-std::log1p(-target * target) * pi / 4);
  for (int step = 0; step < 20; ++step) {
    const double error = target < 0.5 ? std::erf(x) - target : (1 - target) - std::erfc(x);
    x -= error * std::exp(x * x) / (2 * std::numbers::inv_sqrtpi);
    if (std::abs(error) <= 1e-15 * std::min(target, 1 - target)) break;
  }
  return std::copysign(x, y);
}

double bessel_i(int order, double x) {
  double term = order == 0 ? 1 : x / 2;
  double sum = term;
  for (int k = 1; std::abs(term) > std::abs(sum) * kNegligible; ++k)
    sum += term *= x * x / (4.0 * k * (k + order));
  return std::isnan(x) ? x : sum;
}

double log_add_exp(double a, double b) {
  if (a == b) return a + std::numbers::ln2;
  return std::max(a, b) + std::log1p(std::exp(-std::abs(a - b)));
}

double floor_remainder(double a, double b) {
  const double rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(0.0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

double floor_divide(double a, double b) {
  if (b == 0) return a / b;
  const double rest = std::fmod(a, b);
  return std::round((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
}

std::int64_t floor_remainder(std::int64_t a, std::int64_t b) {
  if (b == 0 || b == -1) return 0;
  const std::int64_t rest = a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

std::int64_t floor_divide(std::int64_t a, std::int64_t b) {
  if (b == 0) return 0;
  if (b == -1) return static_cast<std::int64_t>(-static_cast<std::uint64_t>(a));
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

std::int64_t integer_power(std::int64_t base, std::int64_t exponent) {
  if (exponent < 0 && base != 1 && base != -1) return 0;
  std::uint64_t result = 1;
  auto square = static_cast<std::uint64_t>(base);
  for (auto bits = static_cast<std::uint64_t>(exponent); bits != 0; bits >>= 1) {
    if ((bits & 1) != 0) result *= square;
    square *= square;
  }
  return static_cast<std::int64_t>(result);
}

}  // namespace tsensor::algorithms
