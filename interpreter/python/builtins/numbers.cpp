// Making and rounding Python's numbers. Their arithmetic is the evaluator's.
#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>
#include <cmath>

#include "interpreter/interpreter.hpp"
#include "interpreter/python/builtins/support.hpp"

namespace tsensor::builtins {
namespace {

/// Lower case, without spaces around it, a plus sign or underscores.
std::string bare_literal(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n+"), text.size()));
  std::string bare;
  for (const char c : text.substr(0, text.find_last_not_of(" \t\r\n") + 1))
    if (c != '_') bare += static_cast<char>(std::tolower(static_cast<std::uint8_t>(c)));
  return bare;
}

Value parse_integer(const std::string& text, std::int64_t base) {
  std::string digits = bare_literal(text);
  const std::size_t start = digits.starts_with('-') ? 1 : 0;
  for (const auto& [prefix, its_base] : {std::pair{"0b", 2}, {"0o", 8}, {"0x", 16}}) {
    if (digits.compare(start, 2, prefix) != 0 || (base != 0 && base != its_base)) continue;
    digits.erase(start, 2);
    base = its_base;
  }
  if (base == 0) base = 10;
  if (base < 2 || base > 36) raise("ValueError", "int() base must be >= 2 and <= 36, or 0");
  std::int64_t number = 0;
  const char* end = digits.data() + digits.size();
  const auto parsed = std::from_chars(digits.data(), end, number, static_cast<int>(base));
  if (parsed.ptr != end || parsed.ec == std::errc::invalid_argument)
    raise("ValueError",
          "invalid literal for int() with base " + std::to_string(base) + ": '" + text + "'");
  return Value::integer(parsed.ec == std::errc() ? number : Size::unknown_integer());
}

double parse_real(const std::string& text) {
  const std::string digits = bare_literal(text);
  char* end = nullptr;
  const double number = std::strtod(digits.c_str(), &end);
  if (digits.empty() || *end != '\0' || digits.find('x') != std::string::npos)
    raise("ValueError", "could not convert string to float: '" + text + "'");
  return number;
}

Value new_int(Interpreter& in, Arguments& arguments) {
  if (arguments.size() == 0) return Value::integer(0);
  if (auto custom = call_special(in, arguments[0], TSENSOR_NAME("__int__"))) return *custom;
  Value value = to_scalar(in, arguments[0]);
  if (value.is(Value::Tag::Int)) return value;
  if (value.is(Value::Tag::Float)) return whole_number(std::trunc(value.real()));
  if (const auto* text = value.as<Str>()) {
    const Value* base = arguments.find(1, "base");
    return parse_integer(text->text, base != nullptr ? integer_of(in, *base) : 10);
  }
  // An Unknown's own integer stands for it only if it is one, and `int(2.5)` is not 2.5.
  if (value.is_unknown() && !value.is_unknown(Value::Sort::Any))
    return Value::integer(Size::unknown_integer());
  return Value::integer(to_index(in, value));
}

Value new_float(Interpreter& in, Arguments& arguments) {
  if (arguments.size() == 0) return Value::real(0);
  if (const auto* text = unwrapped(arguments[0]).as<Str>())
    return Value::real(parse_real(text->text));
  const std::optional<double> number = real_of(in, arguments[0]);
  return number ? Value::real(*number) : unknown_float();
}

Value new_bool(Interpreter& in, Arguments& arguments) {
  return Value::condition(arguments.size() == 0 ? 0 : truthiness(in, arguments[0]));
}

std::complex<double> complex_of(Interpreter& in, const Value* given_value) {
  if (given_value == nullptr) return 0;
  const Value value = to_scalar(in, *given_value);
  if (const auto* complex = value.as<Complex>()) return complex->number;
  const std::optional<double> real = value.as<Str>() == nullptr ? real_of(in, value) : std::nullopt;
  if (!real) throw CannotTell{};
  return *real;
}

Value new_complex(Interpreter& in, Arguments& arguments) {
  const std::complex<double> real = complex_of(in, arguments.find(0, "real"));
  const std::complex<double> imaginary = complex_of(in, arguments.find(1, "imag"));
  return make<Complex>(
      std::complex(real.real() - imaginary.imag(), real.imag() + imaginary.real()));
}

Value conjugate(Interpreter& /*in*/, Arguments& arguments) {
  const auto* complex = arguments[0].as<Complex>();
  return complex != nullptr ? make<Complex>(std::conj(complex->number)) : arguments[0];
}

std::uint64_t magnitude(Interpreter& in, const Value& value) {
  const std::int64_t number = integer_of(in, value);
  return number < 0 ? 0 - static_cast<std::uint64_t>(number) : number;
}

Value bit_length(Interpreter& in, Arguments& arguments) {
  return Value::integer(static_cast<std::int64_t>(std::bit_width(magnitude(in, arguments[0]))));
}

Value bit_count(Interpreter& in, Arguments& arguments) {
  return Value::integer(std::popcount(magnitude(in, arguments[0])));
}

Value is_whole(Interpreter& in, Arguments& arguments) {
  if (arguments[0].is_integer()) return Value::boolean(true);
  const std::optional<double> number = real_of(in, arguments[0]);
  return number ? Value::boolean(std::fmod(*number, 1) == 0) : Value::boolean(Truth::Unknown);
}

/// Calls the array library's function `name`, as `abs(x)` and `round(x)` do for a tensor.
Value by_library(Interpreter& in, Name name, const Values& arguments) {
  constexpr std::string_view kModules[] = {"numpy", "torch", "jax.numpy", "tensorflow", "numpy"};
  const auto library = static_cast<std::size_t>(tensor_of(arguments[0])->library);
  return call(in, model_member(in, kModules[library], name), arguments);
}

Value absolute(Interpreter& in, Arguments& arguments) {
  if (tensor_of(arguments[0]) != nullptr)
    return by_library(in, TSENSOR_NAME("abs"), {arguments[0]});
  if (auto custom = call_special(in, arguments[0], TSENSOR_NAME("__abs__"))) return *custom;
  const Value& value = unwrapped(arguments[0]);
  if (value.is_integer()) return Value::integer(max(value.size(), -value.size()));
  if (value.is(Value::Tag::Float)) return Value::real(std::abs(value.real()));
  if (const auto* complex = value.as<Complex>()) return Value::real(std::abs(complex->number));
  if (value.is_unknown()) return Value::unknown(value.sort());
  refuse(in, value, "a number");
}

/// Half to even, on the decimal digits that `number` really has.
double round_to(double number, std::int64_t digits) {
  constexpr int kMaxDigits = 330;
  if (!std::isfinite(number) || digits > kMaxDigits) return number;
  if (digits < 0) {
    const double unit = std::pow(10.0, -static_cast<double>(digits));
    return std::isfinite(unit) ? std::nearbyint(number / unit) * unit : 0;
  }
  std::string text(2 * kMaxDigits, '\0');
  std::snprintf(text.data(), text.size(), "%.*f", static_cast<int>(digits), number);
  return std::strtod(text.c_str(), nullptr);
}

Value round(Interpreter& in, Arguments& arguments) {
  const Value* digits = given(arguments, 1, "ndigits");
  const Values extra = digits != nullptr ? Values{*digits} : Values{};
  if (auto custom = call_special(in, arguments[0], TSENSOR_NAME("__round__"), extra))
    return *custom;
  const Tensor* tensor = tensor_of(arguments[0]);
  if (tensor != nullptr && digits != nullptr)
    return by_library(in, TSENSOR_NAME("round"), {arguments[0], *digits});
  if (tensor != nullptr && !tensor->shape.rank().is(0)) return Value::unknown();
  Value value = to_scalar(in, arguments[0]);
  const std::int64_t places = digits != nullptr ? integer_of(in, *digits) : 0;
  if (value.is_integer() && places >= 0) return value;
  const std::optional<double> number = real_of(in, value);
  const bool gives_integer = digits == nullptr || value.is_integer();
  if (!number) return gives_integer ? Value::integer(Size::unknown_integer()) : Value::unknown();
  const double rounded = round_to(*number, places);
  return gives_integer ? whole_number(rounded) : Value::real(rounded);
}

Value divmod(Interpreter& in, Arguments& arguments) {
  if (auto custom = call_special(in, arguments[0], TSENSOR_NAME("__divmod__"), {arguments[1]}))
    return *custom;
  return Value::tuple({tsensor::binary(in, Operator::FloorDivide, arguments[0], arguments[1]),
                       tsensor::binary(in, Operator::Modulo, arguments[0], arguments[1])});
}

Value power(Interpreter& in, Arguments& arguments) {
  const Value* given_modulus = given(arguments, 2, "mod");
  if (given_modulus == nullptr)
    return tsensor::binary(in, Operator::Power, arguments[0], arguments[1]);
  const std::int64_t modulus = integer_of(in, *given_modulus);
  std::int64_t exponent = integer_of(in, arguments[1]);
  if (modulus <= 0 || exponent < 0) return Value::integer(Size::unknown_integer());
  __int128 base = floor_mod(integer_of(in, arguments[0]), modulus).number();
  __int128 result = 1 % modulus;
  for (; exponent > 0; exponent /= 2, base = base * base % modulus)
    if (exponent % 2 != 0) result = result * base % modulus;
  return Value::integer(static_cast<std::int64_t>(result));
}

constexpr NativeFunction kIntMethods[] = {
    {"__new__", new_int},       {"bit_length", bit_length},       {"bit_count", bit_count},
    {"conjugate", conjugate},   {"is_integer", is_whole},         {"to_bytes", unmodelled},
    {"from_bytes", unmodelled}, {"as_integer_ratio", unmodelled},
};
constexpr NativeFunction kFloatMethods[] = {
    {"__new__", new_float}, {"is_integer", is_whole}, {"conjugate", conjugate},
    {"hex", unmodelled},    {"fromhex", unmodelled},  {"as_integer_ratio", unmodelled},
};
constexpr NativeFunction kBoolMethods[] = {{"__new__", new_bool}};
constexpr NativeFunction kComplexMethods[] = {{"__new__", new_complex}, {"conjugate", conjugate}};
constexpr NativeFunction kNumbersFunctions[] = {
    {"abs", absolute}, {"round", round}, {"divmod", divmod}, {"pow", power}};
const NativeFamily kNumbersFamilies[] = {{"int", kIntMethods},
                                         {"float", kFloatMethods},
                                         {"bool", kBoolMethods},
                                         {"complex", kComplexMethods},
                                         {"builtins", kNumbersFunctions}};

}  // namespace

std::optional<double> real_of(Interpreter& in, const Value& value) {
  const Value number =
      call_special(in, value, TSENSOR_NAME("__float__")).value_or(to_scalar(in, value));
  if (number.is(Value::Tag::Float)) return number.real();
  if (const auto integer = number.known_integer()) return static_cast<double>(*integer);
  if (number.is_integer() || is_opaque(number) || tensor_of(value) != nullptr) return std::nullopt;
  refuse(in, number, "a real number");
}

Value whole_number(double number) {
  if (std::isnan(number)) raise("ValueError", "cannot convert float NaN to integer");
  if (std::isinf(number)) raise("OverflowError", "cannot convert float infinity to integer");
  const bool fits = std::abs(number) < 0x1p63;
  return Value::integer(fits ? static_cast<std::int64_t>(number) : Size::unknown_integer());
}

}  // namespace tsensor::builtins
