// The functions of `math` that need the C library. The rest are in stdlib/math.tx.
#include <cmath>

#include "interpreter/python/builtins/support.hpp"

namespace tsensor::builtins {
namespace {

/// Python raises where C would turn finite arguments into NaN or infinity.
Value checked(double result, double first, double second = 1) {
  if (std::isfinite(result) || !std::isfinite(first) || !std::isfinite(second))
    return Value::real(result);
  if (std::isnan(result) || std::abs(first) <= 1) raise("ValueError", "math domain error");
  raise("OverflowError", "math range error");
}

template <double (*kFunction)(double)>
Value of_one(Interpreter& in, Arguments& arguments) {
  const std::optional<double> x = real_of(in, arguments[0]);
  return x ? checked(kFunction(*x), *x) : unknown_float();
}

template <double (*kFunction)(double, double)>
Value of_two(Interpreter& in, Arguments& arguments) {
  const std::optional<double> x = real_of(in, arguments[0]);
  const std::optional<double> y = real_of(in, arguments[1]);
  return x && y ? checked(kFunction(*x, *y), *x, *y) : unknown_float();
}

template <double (*kFunction)(double)>
Value to_whole(Interpreter& in, Arguments& arguments) {
  Value value = to_scalar(in, arguments[0]);
  if (value.is_integer()) return value;
  const std::optional<double> x = real_of(in, value);
  return x ? whole_number(kFunction(*x)) : Value::integer(Size::unknown_integer());
}

template <bool (*kTest)(double)>
Value classify(Interpreter& in, Arguments& arguments) {
  const std::optional<double> x = arguments[0].is_integer() ? 0 : real_of(in, arguments[0]);
  return x ? Value::boolean(kTest(*x)) : Value::boolean(Truth::Unknown);
}

Value logarithm(Interpreter& in, Arguments& arguments) {
  Value natural = of_one<std::log>(in, arguments);
  if (arguments.size() == 1) return natural;
  Arguments base{{arguments[1]}};
  return tsensor::binary(in, Operator::Divide, natural, of_one<std::log>(in, base));
}

double log_gamma(double x) {
  int sign = 0;
  return ::lgamma_r(x, &sign);
}

constexpr NativeFunction kMathFunctions[] = {
    {"sqrt", of_one<std::sqrt>},
    {"cbrt", of_one<std::cbrt>},
    {"exp", of_one<std::exp>},
    {"exp2", of_one<std::exp2>},
    {"expm1", of_one<std::expm1>},
    {"log", logarithm},
    {"log2", of_one<std::log2>},
    {"log10", of_one<std::log10>},
    {"log1p", of_one<std::log1p>},
    {"fabs", of_one<std::fabs>},
    {"sin", of_one<std::sin>},
    {"cos", of_one<std::cos>},
    {"tan", of_one<std::tan>},
    {"asin", of_one<std::asin>},
    {"acos", of_one<std::acos>},
    {"atan", of_one<std::atan>},
    {"sinh", of_one<std::sinh>},
    {"cosh", of_one<std::cosh>},
    {"tanh", of_one<std::tanh>},
    {"asinh", of_one<std::asinh>},
    {"acosh", of_one<std::acosh>},
    {"atanh", of_one<std::atanh>},
    {"erf", of_one<std::erf>},
    {"erfc", of_one<std::erfc>},
    {"gamma", of_one<std::tgamma>},
    {"lgamma", of_one<log_gamma>},
    {"pow", of_two<std::pow>},
    {"atan2", of_two<std::atan2>},
    {"fmod", of_two<std::fmod>},
    {"copysign", of_two<std::copysign>},
    {"remainder", of_two<std::remainder>},
    {"nextafter", of_two<std::nextafter>},
    {"floor", to_whole<std::floor>},
    {"ceil", to_whole<std::ceil>},
    {"trunc", to_whole<std::trunc>},
    {"isnan", classify<std::isnan>},
    {"isinf", classify<std::isinf>},
    {"isfinite", classify<std::isfinite>},
};
const NativeFamily kMathFamily("math", kMathFunctions);

}  // namespace
}  // namespace tsensor::builtins
