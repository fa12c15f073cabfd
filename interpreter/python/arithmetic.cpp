// Arithmetic on Python's numbers, known or not.
#include <cmath>
#include <complex>

#include "interpreter/python/object_model.hpp"

namespace tsensor {
namespace {

enum class Rank : std::uint8_t { Integer, Real, Complex, NotANumber };

Rank rank_of(const Value& value) {
  if (value.is_integer()) return Rank::Integer;
  if (value.is(Value::Tag::Float) || value.is_unknown(Value::Sort::Float)) return Rank::Real;
  return value.as<Complex>() != nullptr ? Rank::Complex : Rank::NotANumber;
}

std::optional<std::complex<double>> known_number(const Value& value) {
  if (const auto integer = value.known_integer()) return static_cast<double>(*integer);
  if (value.is(Value::Tag::Float)) return value.real();
  if (const auto* number = value.as<Complex>()) return number->number;
  return std::nullopt;
}

bool is_comparison(Operator op) { return op >= Operator::Equal && op <= Operator::GreaterEqual; }
bool is_division(Operator op) { return op >= Operator::Divide && op <= Operator::Modulo; }

[[noreturn]] void divide_by_zero() { throw PythonError{"ZeroDivisionError", "division by zero"}; }

Size size_power(Size base, std::int64_t exponent) {
  constexpr std::int64_t kLargestSymbolicPower = 4;
  if (!base.known() && exponent > kLargestSymbolicPower) return Size::unknown_integer();
  Size result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 != 0) result = result * base;
    if (exponent > 1) base = base * base;
  }
  return result;
}

Value compare_integers(Operator op, Size left, Size right) {
  switch (op) {
    case Operator::Equal:
      return Value::condition(is_equal(left, right));
    case Operator::NotEqual:
      return Value::condition(Size(1) - is_equal(left, right));
    case Operator::Less:
      return Value::condition(is_less(left, right));
    case Operator::LessEqual:
      return Value::condition(Size(1) - is_less(right, left));
    case Operator::Greater:
      return Value::condition(is_less(right, left));
    default:
      return Value::condition(Size(1) - is_less(left, right));
  }
}

Value combine_bits(Operator op, const Value& left, const Value& right) {
  const Size first = left.size();
  const Size second = right.size();
  if (left.is(Value::Tag::Bool) && right.is(Value::Tag::Bool)) {
    const Size common = first * second;
    return Value::condition(op == Operator::BitAnd
                                ? common
                                : first + second - common * (op == Operator::BitOr ? 1 : 2));
  }
  const auto a = first.known();
  const auto b = second.known();
  if (!a || !b) return Value::integer(Size::unknown_integer());
  return Value::integer(op == Operator::BitAnd  ? *a & *b
                        : op == Operator::BitOr ? *a | *b
                                                : *a ^ *b);
}

/// Empty where the result is no integer.
std::optional<Value> integer_binary(Operator op, const Value& left, const Value& right) {
  const Size first = left.size();
  const Size second = right.size();
  if (is_comparison(op)) return compare_integers(op, first, second);
  if (is_division(op) && second.is(0)) divide_by_zero();
  const std::optional<std::int64_t> count = second.known();
  switch (op) {
    case Operator::Add:
      return Value::integer(first + second);
    case Operator::Subtract:
      return Value::integer(first - second);
    case Operator::Multiply:
      return Value::integer(first * second);
    case Operator::FloorDivide:
      return Value::integer(floor_div(first, second));
    case Operator::Modulo:
      return Value::integer(floor_mod(first, second));
    case Operator::Power:
      if (!count)
        return less(second, 0) == Truth::No ? Value::integer(Size::unknown_integer())
                                            : Value::unknown();
      return *count >= 0 ? std::optional(Value::integer(size_power(first, *count))) : std::nullopt;
    case Operator::ShiftLeft:
    case Operator::ShiftRight:
      if (!count) return Value::integer(Size::unknown_integer());
      if (*count < 0) throw PythonError{"ValueError", "negative shift count"};
      return Value::integer(op == Operator::ShiftLeft ? first * size_power(2, *count)
                                                      : floor_div(first, size_power(2, *count)));
    case Operator::BitAnd:
    case Operator::BitOr:
    case Operator::BitXor:
      return combine_bits(op, left, right);
    default:
      return std::nullopt;
  }
}

std::optional<Value> complex_binary(Operator op, std::complex<double> left,
                                    std::complex<double> right) {
  switch (op) {
    case Operator::Add:
      return make<Complex>(left + right);
    case Operator::Subtract:
      return make<Complex>(left - right);
    case Operator::Multiply:
      return make<Complex>(left * right);
    case Operator::Divide:
      return make<Complex>(left / right);
    case Operator::Power:
      return make<Complex>(right == 2.0 ? left * left : std::pow(left, right));
    case Operator::Equal:
    case Operator::NotEqual:
      return Value::boolean((left == right) == (op == Operator::Equal));
    default:
      return std::nullopt;
  }
}

std::optional<Value> real_binary(Operator op, double left, double right) {
  const auto remainder = [&] {
    const double rest = std::fmod(left, right);
    return rest != 0 && (rest < 0) != (right < 0) ? rest + right : rest;
  };
  switch (op) {
    case Operator::Add:
      return Value::real(left + right);
    case Operator::Subtract:
      return Value::real(left - right);
    case Operator::Multiply:
      return Value::real(left * right);
    case Operator::Divide:
      return Value::real(left / right);
    case Operator::FloorDivide:
      return Value::real(std::round((left - remainder()) / right));
    case Operator::Modulo:
      return Value::real(remainder());
    case Operator::Power:
      if (left == 0 && right < 0) divide_by_zero();
      if (left < 0 && right != std::floor(right)) return complex_binary(op, left, right);
      return Value::real(std::pow(left, right));
    case Operator::Equal:
      return Value::boolean(left == right);
    case Operator::NotEqual:
      return Value::boolean(left != right);
    case Operator::Less:
      return Value::boolean(left < right);
    case Operator::LessEqual:
      return Value::boolean(left <= right);
    case Operator::Greater:
      return Value::boolean(left > right);
    case Operator::GreaterEqual:
      return Value::boolean(left >= right);
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<Value> number_binary(Operator op, const Value& left, const Value& right) {
  const Rank rank = std::max(rank_of(left), rank_of(right));
  if (rank == Rank::NotANumber) return std::nullopt;
  if (rank == Rank::Integer) {
    if (std::optional<Value> result = integer_binary(op, left, right)) {
      result->set_measured(left.is_measured() || right.is_measured());
      return result;
    }
  }
  const auto first = known_number(left);
  const auto second = known_number(right);
  if (is_division(op) && second == 0.0) divide_by_zero();
  if (first && second)
    return rank == Rank::Complex ? complex_binary(op, *first, *second)
                                 : real_binary(op, first->real(), second->real());
  if (is_comparison(op)) return Value::boolean(Truth::Unknown);
  if (op > Operator::Power) return std::nullopt;
  return Value::unknown(rank == Rank::Complex ? Value::Sort::Any : Value::Sort::Float);
}

std::optional<Value> number_unary(Operator op, const Value& operand) {
  if (op == Operator::Invert)
    return operand.is_integer() ? std::optional(Value::integer(-operand.size() - 1)) : std::nullopt;
  if (op == Operator::Negate && operand.is(Value::Tag::Float)) return Value::real(-operand.real());
  return number_binary(Operator::Multiply, Value::integer(op == Operator::Negate ? -1 : 1),
                       operand);
}

}  // namespace tsensor
