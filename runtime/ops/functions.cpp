#include "runtime/ops/functions.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>
#include <type_traits>
#include <unordered_map>

#include "runtime/algorithms/special_functions.hpp"

namespace tsensor::ops {
namespace {

using Complex = std::complex<double>;
using Int = std::int64_t;
using Natural = std::uint64_t;
using kernels::Map;
using std::numbers::ln2;
using std::numbers::pi;
using enum Typing;

template <typename T, typename Lambda>
void loop(const void* left, const void* right, void* out, std::int64_t count) {
  const T* a = static_cast<const T*>(left);
#pragma omp simd
  for (std::int64_t i = 0; i < count; ++i) {
    if constexpr (std::is_invocable_v<Lambda, T>) {
      static_cast<T*>(out)[i] = static_cast<T>(Lambda{}(a[i]));
    } else {
      static_cast<T*>(out)[i] = static_cast<T>(Lambda{}(a[i], static_cast<const T*>(right)[i]));
    }
  }
}

// These build a row's loops from lambdas, and are named for the numbers that the lambdas take.
template <typename F>
constexpr ScalarLoops reals(F) {
  return {loop<double, F>};
}
template <typename F>
constexpr ScalarLoops inexacts(F) {
  return {loop<double, F>, loop<Complex, F>};
}
template <typename F, typename G>
constexpr ScalarLoops inexacts(F, G) {
  return {loop<double, F>, loop<Complex, G>};
}
template <typename F>
constexpr ScalarLoops integers(F) {
  return {nullptr, nullptr, loop<Int, F>, loop<Natural, F>};
}
/// Integers are computed unsigned, where overflow wraps.
template <typename F>
constexpr ScalarLoops wrapping(F) {
  return {loop<double, F>, loop<Complex, F>, loop<Natural, F>};
}
template <typename F>
constexpr ScalarLoops numbers(F) {
  return {loop<double, F>, loop<Complex, F>, loop<Int, F>, loop<Natural, F>};
}
template <typename F>
constexpr ScalarLoops ordered_loops(F) {
  return {loop<double, F>, nullptr, loop<Int, F>, loop<Natural, F>};
}
template <typename F>
constexpr ScalarLoops rounding(F) {
  ScalarLoops loops = wrapping([](auto x) { return x; });
  loops.real = loop<double, F>;
  const auto both_parts = [](Complex z) { return Complex(F{}(z.real()), F{}(z.imag())); };
  loops.complex = loop<Complex, decltype(both_parts)>;
  return loops;
}
template <typename F>
constexpr ScalarLoops precise(F) {
  return {.real = loop<double, F>, .single = loop<float, F>};
}

template <typename T>
bool is_nan(T x) {
  return std::isnan(std::real(x)) || std::isnan(std::imag(x));
}
template <typename T>
bool is_inf(T x) {
  return std::isinf(std::real(x)) || std::isinf(std::imag(x));
}

/// Complex numbers are ordered by their real parts first.
template <typename T>
bool precedes(T a, T b) {
  if constexpr (std::is_same_v<T, Complex>) {
    return a.real() < b.real() || (a.real() == b.real() && a.imag() < b.imag());
  } else {
    return a < b;
  }
}

template <typename T>
T magnitude(T x) {
  if constexpr (std::is_integral_v<T>) {
    return precedes(x, T(0)) ? T(-Natural(x)) : x;
  } else {
    return std::abs(x);
  }
}

template <typename T>
T sign(T x) {
  if constexpr (std::is_same_v<T, Complex>) {
    return x == 0.0 ? x : x / std::abs(x);
  } else {
    return precedes(x, T(0)) ? T(-1) : x > 0 ? T(1) : x;
  }
}

template <typename T>
T power(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return algorithms::integer_power(a, b);
  } else {
    return b == 0.0 ? T(1) : b == 2.0 ? a * a : std::pow(a, b);
  }
}

template <typename T>
T quotient(T a, T b) {
  if constexpr (std::is_unsigned_v<T>) {
    return b == 0 ? 0 : a / b;
  } else {
    return algorithms::floor_divide(a, b);
  }
}

template <typename T>
T modulus(T a, T b) {
  if constexpr (std::is_unsigned_v<T>) {
    return b == 0 ? 0 : a % b;
  } else {
    return algorithms::floor_remainder(a, b);
  }
}

template <typename T>
T truncated_remainder(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return b == 0 || magnitude(b) == 1 ? 0 : a % b;
  } else {
    return std::fmod(a, b);
  }
}

template <typename T>
Natural common_divisor(T a, T b) {
  return std::gcd(Natural(magnitude(a)), Natural(magnitude(b)));
}

constexpr Kinds kInexacts = kFloats | kComplexes;

// clang-format off
constexpr Function kUnary[] = {
    {"negative", Same, wrapping([](auto x) { return -x; }), Map::Negative, kBooleans},
    {"positive", Same, wrapping([](auto x) { return x; })},
    {"absolute", Real, numbers([](auto x) { return magnitude(x); }), Map::Absolute},
    {"fabs", Inexact, reals([](double x) { return std::abs(x); }), Map::Absolute, kComplexes},
    {"sign", Same, numbers([](auto x) { return sign(x); })},
    {"square", Numeric, wrapping([](auto x) { return x * x; }), Map::Square},
    {"reciprocal", Inexact, numbers([](auto x) {
       if constexpr (std::is_integral_v<decltype(x)>) return magnitude(x) == 1 ? x : 0; else return 1.0 / x;
     })},
    {"invert", Same, integers([](auto x) { return ~x; }), Map::Invert, kInexacts},
    {"logical_not", Predicate, wrapping([](auto x) { return x == decltype(x)(0); }), Map::LogicalNot},
    {"floor", Same, rounding([](double x) { return std::floor(x); }), Map::Floor, kComplexes},
    {"ceil", Same, rounding([](double x) { return std::ceil(x); }), Map::Ceil, kComplexes},
    {"trunc", Same, rounding([](double x) { return std::trunc(x); }), Map::Trunc, kComplexes},
    {"rint", Inexact, rounding([](double x) { return std::nearbyint(x); }), Map::Rint},
    {"real", Real, wrapping([](auto x) { return x; })},
    {"imag", Real, wrapping([](auto x) { return std::imag(x); })},
    {"conjugate", Same, wrapping([](auto x) {
       if constexpr (std::is_arithmetic_v<decltype(x)>) return x; else return std::conj(x);
     })},
    {"angle", InexactReal, inexacts([](auto x) { return std::arg(x); })},
    {"isnan", Predicate, wrapping([](auto x) { return is_nan(x); }), Map::IsNan},
    {"isinf", Predicate, wrapping([](auto x) { return is_inf(x); })},
    {"isfinite", Predicate, wrapping([](auto x) { return !is_nan(x) && !is_inf(x); })},
    {"isposinf", Predicate, ordered_loops([](double x) { return x == HUGE_VAL; }), Map::None, kComplexes},
    {"isneginf", Predicate, ordered_loops([](double x) { return x == -HUGE_VAL; }), Map::None, kComplexes},
    {"signbit", Predicate, ordered_loops([](double x) { return std::signbit(x); }), Map::None, kComplexes},
    {"sqrt", Inexact, inexacts([](auto x) { return std::sqrt(x); }), Map::Sqrt},
    {"rsqrt", Inexact, inexacts([](auto x) { return 1.0 / std::sqrt(x); })},
    {"cbrt", Inexact, reals([](double x) { return std::cbrt(x); }), Map::None, kComplexes},
    {"exp", Inexact, inexacts([](auto x) { return std::exp(x); }), Map::Exp},
    {"exp2", Inexact, inexacts([](double x) { return std::exp2(x); }, [](Complex z) { return std::exp(z * ln2); })},
    {"expm1", Inexact, inexacts([](double x) { return std::expm1(x); }, [](Complex z) { return std::exp(z) - 1.0; })},
    {"log", Inexact, inexacts([](auto x) { return std::log(x); }), Map::Log},
    {"log2", Inexact, inexacts([](double x) { return std::log2(x); }, [](Complex z) { return std::log(z) / ln2; })},
    {"log10", Inexact, inexacts([](auto x) { return std::log10(x); })},
    {"log1p", Inexact, inexacts([](double x) { return std::log1p(x); }, [](Complex z) { return std::log(z + 1.0); })},
    {"sin", Inexact, inexacts([](auto x) { return std::sin(x); }), Map::Sin},
    {"cos", Inexact, inexacts([](auto x) { return std::cos(x); }), Map::Cos},
    {"tan", Inexact, inexacts([](auto x) { return std::tan(x); })},
    {"arcsin", Inexact, inexacts([](auto x) { return std::asin(x); })},
    {"arccos", Inexact, inexacts([](auto x) { return std::acos(x); })},
    {"arctan", Inexact, inexacts([](auto x) { return std::atan(x); })},
    {"sinh", Inexact, inexacts([](auto x) { return std::sinh(x); })},
    {"cosh", Inexact, inexacts([](auto x) { return std::cosh(x); })},
    {"tanh", Inexact, inexacts([](auto x) { return std::tanh(x); }), Map::Tanh},
    {"arcsinh", Inexact, inexacts([](auto x) { return std::asinh(x); })},
    {"arccosh", Inexact, inexacts([](auto x) { return std::acosh(x); })},
    {"arctanh", Inexact, inexacts([](auto x) { return std::atanh(x); })},
    {"deg2rad", Inexact, inexacts([](auto x) { return x * (pi / 180); })},
    {"rad2deg", Inexact, inexacts([](auto x) { return x * (180 / pi); })},
    {"sinc", Quotient, inexacts([](auto x) { return x == 0.0 ? 1.0 : std::sin(pi * x) / (pi * x); })},
    {"sigmoid", Inexact, inexacts([](auto x) { return 1.0 / (1.0 + std::exp(-x)); }), Map::Sigmoid},
    {"erf", Inexact, reals([](double x) { return std::erf(x); }), Map::None, kComplexes},
    {"erfc", Inexact, reals([](double x) { return std::erfc(x); }), Map::None, kComplexes},
    {"erfinv", Inexact, reals([](double x) { return algorithms::inverse_erf(x); }), Map::None, kComplexes},
    {"lgamma", Inexact, reals([](double x) { return algorithms::log_gamma(x); }), Map::None, kComplexes},
    {"digamma", Inexact, reals([](double x) { return algorithms::digamma(x); }), Map::None, kComplexes},
    {"i0", Quotient, reals([](double x) { return algorithms::bessel_i(0, x); }), Map::None, kComplexes},
    {"i1", Quotient, reals([](double x) { return algorithms::bessel_i(1, x); }), Map::None, kComplexes},
};

constexpr Function kBinary[] = {
    {"add", Same, wrapping([](auto a, auto b) { return a + b; }), Map::Add},
    {"subtract", Same, wrapping([](auto a, auto b) { return a - b; }), Map::Subtract, kBooleans},
    {"multiply", Same, wrapping([](auto a, auto b) { return a * b; }), Map::Multiply},
    {"divide", Quotient, inexacts([](auto a, auto b) { return a / b; }), Map::Divide},
    {"floor_divide", Numeric, ordered_loops([](auto a, auto b) { return quotient(a, b); }), Map::None, kComplexes},
    {"remainder", Numeric, ordered_loops([](auto a, auto b) { return modulus(a, b); }), Map::None, kComplexes},
    {"fmod", Numeric, ordered_loops([](auto a, auto b) { return truncated_remainder(a, b); }), Map::None, kComplexes},
    {"power", Numeric, numbers([](auto a, auto b) { return power(a, b); })},
    {"maximum", Same, numbers([](auto a, auto b) { return precedes(b, a) || is_nan(a) ? a : b; }), Map::Maximum},
    {"minimum", Same, numbers([](auto a, auto b) { return precedes(a, b) || is_nan(a) ? a : b; }), Map::Minimum},
    {"fmax", Same, numbers([](auto a, auto b) { return precedes(b, a) || is_nan(b) ? a : b; })},
    {"fmin", Same, numbers([](auto a, auto b) { return precedes(a, b) || is_nan(b) ? a : b; })},
    {"equal", Predicate, wrapping([](auto a, auto b) { return a == b; }), Map::Equal},
    {"not_equal", Predicate, wrapping([](auto a, auto b) { return a != b; }), Map::NotEqual},
    {"less", Predicate, numbers([](auto a, auto b) { return precedes(a, b); }), Map::Less},
    {"less_equal", Predicate, numbers([](auto a, auto b) { return precedes(a, b) || a == b; }), Map::LessEqual},
    {"greater", Predicate, numbers([](auto a, auto b) { return precedes(b, a); }), Map::Greater},
    {"greater_equal", Predicate, numbers([](auto a, auto b) { return precedes(b, a) || a == b; }), Map::GreaterEqual},
    {"logical_and", Predicate, wrapping([](auto a, auto b) { return a != decltype(a)(0) && b != decltype(b)(0); }), Map::LogicalAnd},
    {"logical_or", Predicate, wrapping([](auto a, auto b) { return a != decltype(a)(0) || b != decltype(b)(0); }), Map::LogicalOr},
    {"logical_xor", Predicate, wrapping([](auto a, auto b) { return (a != decltype(a)(0)) != (b != decltype(b)(0)); })},
    {"bitwise_and", Same, integers([](auto a, auto b) { return a & b; }), Map::BitAnd, kInexacts},
    {"bitwise_or", Same, integers([](auto a, auto b) { return a | b; }), Map::BitOr, kInexacts},
    {"bitwise_xor", Same, integers([](auto a, auto b) { return a ^ b; }), Map::BitXor, kInexacts},
    {"left_shift", Numeric, integers([](Natural a, Natural b) { return b < 64 ? a << b : 0; }), Map::None, kInexacts},
    {"right_shift", Numeric, integers([](auto a, Natural b) { return b < 64 ? a >> b : a >> 63 >> 1; }), Map::None, kInexacts},
    {"gcd", Same, integers([](auto a, auto b) { return common_divisor(a, b); }), Map::None, kBooleans | kInexacts},
    {"lcm", Same, integers([](auto a, auto b) { return quotient<Natural>(magnitude(a), common_divisor(a, b)) * magnitude(b); }), Map::None, kBooleans | kInexacts},
    {"arctan2", Inexact, reals([](double a, double b) { return std::atan2(a, b); })},
    {"hypot", Inexact, reals([](double a, double b) { return std::hypot(a, b); }), Map::None, kComplexes},
    {"copysign", Inexact, reals([](double a, double b) { return std::copysign(a, b); }), Map::None, kComplexes},
    {"nextafter", Inexact, precise([](auto a, auto b) { return std::nextafter(a, b); }), Map::None, kComplexes},
    {"heaviside", Inexact, ordered_loops([](auto a, auto b) { return a == 0 ? b : is_nan(a) ? a : a > 0; }), Map::None, kComplexes},
    {"logaddexp", Inexact, reals([](double a, double b) { return algorithms::log_add_exp(a, b); })},
    {"logaddexp2", Inexact, reals([](double a, double b) { return algorithms::log_add_exp(a * ln2, b * ln2) / ln2; })},
    {"xlogy", Inexact, inexacts([](auto a, auto b) { return a == 0.0 && !is_nan(b) ? a : a * std::log(b); })},
    {"igamma", Inexact, reals([](double a, double x) { return algorithms::incomplete_gamma(a, x); }), Map::None, kComplexes},
    {"igammac", Inexact, reals([](double a, double x) { return 1 - algorithms::incomplete_gamma(a, x); }), Map::None, kComplexes},
    {"zeta", Inexact, reals([](double s, double q) { return algorithms::hurwitz_zeta(s, q); }), Map::None, kComplexes},
    {"polygamma", Inexact, reals([](double n, double x) { return algorithms::polygamma(n, x); }), Map::None, kComplexes},
};
// clang-format on

using Index = std::unordered_map<std::string_view, const Function*>;

Index index_of(std::span<const Function> functions) {
  Index index;
  for (const Function& function : functions) index.emplace(function.name, &function);
  return index;
}

const Function& find(const Index& index, std::string_view name) {
  const auto found = index.find(name);
  if (found == index.end()) throw CannotTell{};
  return *found->second;
}

template <typename T>
void run_vector(Map function, const void* left, const void* right, void* out, std::int64_t count) {
  kernels::loops<T>().map(function, static_cast<const T*>(left), static_cast<const T*>(right),
                          static_cast<T*>(out), count);
}

}  // namespace

const Function& unary_function(std::string_view name) {
  static const Index index = index_of(kUnary);
  return find(index, name);
}

const Function& binary_function(std::string_view name) {
  static const Index index = index_of(kBinary);
  return find(index, name);
}

BoundFunction::BoundFunction(const Function& function, DType operands, bool fits) {
  const ScalarLoops& loops = function.loops;
  if (is_complex(operands)) {
    loop_ = loops.complex;
    working_ = DType::Complex128;
  } else if (!is_float(operands)) {
    const bool is_natural = operands == DType::UInt64;
    loop_ = is_natural && loops.natural != nullptr ? loops.natural : loops.integer;
    working_ = is_natural ? DType::UInt64 : DType::Int64;
    if (!is_natural && kernels::takes_integers(function.vector)) {
      vector_ = function.vector;
      if (fits && (operands == DType::Bool || operands == DType::UInt8)) working_ = DType::UInt8;
      if (fits && operands == DType::Int32) working_ = operands;
    }
  } else {
    vector_ = function.vector;
    const bool has_single = vector_ != Map::None || loops.single != nullptr;
    working_ = has_single && operands != DType::Float64 ? DType::Float32 : DType::Float64;
    loop_ = working_ == DType::Float32 ? loops.single : loops.real;
    if (loops.single != nullptr && item_size(operands) < sizeof(float)) loop_ = nullptr;
  }
  if (operands == DType::Unknown || (loop_ == nullptr && vector_ == Map::None))
    working_ = DType::Unknown;
}

void BoundFunction::operator()(const void* left, const void* right, void* out,
                               std::int64_t count) const {
  if (vector_ == Map::None) return loop_(left, right, out, count);
  if (is_integer(working_))
    return kernels::active_build().map_integers(vector_, item_size(working_), left, right, out,
                                                count);
  (working_ == DType::Float32 ? run_vector<float> : run_vector<double>)(vector_, left, right, out,
                                                                        count);
}

}  // namespace tsensor::ops
