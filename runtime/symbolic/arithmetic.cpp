// Arithmetic on sizes, kept in a canonical form so that equal formulas are identical.
#include <algorithm>

#include "runtime/size.hpp"
#include "runtime/symbolic/symbols.hpp"

namespace tsensor {
namespace {

bool is_exactly(Size size, std::int64_t number) {
  return size.is_number() && size.number() == number;
}

Size combine(Size left, Size right, std::int64_t scale) {
  Symbols& symbols = Symbols::current();
  return symbols.intern(add(symbols.expand(left), symbols.expand(right), scale));
}

std::int64_t floor_quotient(std::int64_t left, std::int64_t right) {
  return left / right - (left % right != 0 && (left < 0) != (right < 0) ? 1 : 0);
}

/// Moves out whatever `divisor` divides: `(4*n + m + 5) // 2` is `2*n + 2 + (m + 1) // 2`.
Size divide_by_positive(Size dividend, std::int64_t divisor) {
  Symbols& symbols = Symbols::current();
  Polynomial whole;
  Polynomial rest;
  for (const Term& term : symbols.expand(dividend)) {
    const bool moves = term.factors.empty() || term.coefficient % divisor == 0;
    const std::int64_t quotient = moves ? floor_quotient(term.coefficient, divisor) : 0;
    if (quotient != 0) whole.push_back({quotient, term.factors});
    const std::int64_t remainder = term.coefficient - quotient * divisor;
    if (remainder != 0) rest.push_back({remainder, term.factors});
  }
  const Size moved = symbols.intern(whole);
  const Size left = symbols.intern(rest);
  const Interval range = range_of(left);
  if (range.low >= 0 && range.high < divisor) return moved;

  // `(x // a + c) // b` is `(x + c*a) // (a*b)`, which keeps a chain of convolutions flat.
  const Affine form = affine_form(left);
  const Atom* inner = symbols.atom_of(form.body);
  if (inner != nullptr && inner->kind == Atom::Kind::FloorDiv && form.sign == 1 &&
      inner->second.is_number() && inner->second.number() > 0)
    return moved + floor_div(inner->first + inner->second * form.constant, inner->second * divisor);
  return moved + symbols.intern(Atom{Atom::Kind::FloorDiv, left, divisor});
}

Size extremum(Atom::Kind kind, Size left, Size right) {
  const bool wants_least = kind == Atom::Kind::Min;
  if (less_equal(left, right) == Truth::Yes) return wants_least ? left : right;
  if (less_equal(right, left) == Truth::Yes) return wants_least ? right : left;
  left = left.resolved();
  right = right.resolved();
  if (std::pair(left.kind(), left.payload()) < std::pair(right.kind(), right.payload()))
    std::swap(left, right);
  return Symbols::current().intern(Atom{kind, left, right});
}

}  // namespace

Size Size::unknown() { return Symbols::current().fresh(SymbolClass::NonNegative); }
Size Size::unknown_integer() { return Symbols::current().fresh(SymbolClass::Integer); }
Size Size::unknown_flag() { return Symbols::current().fresh(SymbolClass::Flag); }
Size Size::declared(std::string_view name) { return Symbols::current().declare(name); }

Size operator+(Size left, Size right) {
  if (is_exactly(right, 0)) return left;
  if (is_exactly(left, 0)) return right;
  if (!left.is_number() || !right.is_number()) return combine(left, right, 1);
  std::int64_t sum = 0;
  return __builtin_add_overflow(left.number(), right.number(), &sum) ? Size::unknown_integer()
                                                                     : sum;
}

Size operator-(Size left, Size right) {
  if (is_exactly(right, 0)) return left;
  if (left.identical(right)) return 0;
  if (const auto form = shifted_symbol(right);
      form && form->sign < 0 && is_exactly(left, form->constant))
    return form->body;
  if (!left.is_number() || !right.is_number()) return combine(left, right, -1);
  std::int64_t difference = 0;
  return __builtin_sub_overflow(left.number(), right.number(), &difference)
             ? Size::unknown_integer()
             : difference;
}

Size operator*(Size left, Size right) {
  if (is_exactly(right, 1)) return left;
  if (is_exactly(left, 1)) return right;
  if (!left.is_number() || !right.is_number()) {
    Symbols& symbols = Symbols::current();
    return symbols.intern(multiply(symbols.expand(left), symbols.expand(right)));
  }
  std::int64_t product = 0;
  return __builtin_mul_overflow(left.number(), right.number(), &product) ? Size::unknown_integer()
                                                                         : product;
}

Size floor_div(Size left, Size right) {
  left = left.resolved();
  right = right.resolved();
  if (right.is_number()) {
    if (right.number() == 1) return left;
    if (right.number() == -1) return -left;
    if (right.number() == 0 || right.number() == INT64_MIN) return Size::unknown_integer();
    if (left.is_number()) return floor_quotient(left.number(), right.number());
    return right.number() > 0 ? divide_by_positive(left, right.number())
                              : divide_by_positive(-left, -right.number());
  }
  Symbols& symbols = Symbols::current();
  const Polynomial dividend = symbols.expand(left);
  const Polynomial divisor = symbols.expand(right);
  if (const auto quotient = divide_exactly(dividend, divisor)) return symbols.intern(quotient);
  const Polynomial common = {Term{1, common_factors(dividend, divisor)}};
  if (!common[0].factors.empty())
    return floor_div(symbols.intern(divide_exactly(dividend, common)),
                     symbols.intern(divide_exactly(divisor, common)));
  return symbols.intern(Atom{Atom::Kind::FloorDiv, left, right});
}

Size floor_mod(Size left, Size right) {
  left = left.resolved();
  right = right.resolved();
  if (is_exactly(right, 0)) return Size::unknown_integer();
  if (left.is_number() && right.is_number()) {
    if (right.number() == -1) return 0;
    const std::int64_t rest = left.number() % right.number();
    return rest != 0 && (rest < 0) != (right.number() < 0) ? rest + right.number() : rest;
  }
  const Size rest = (left - right * floor_div(left, right)).resolved();
  if (rest.is_number()) return rest;
  return Symbols::current().intern(Atom{Atom::Kind::Modulo, left, right});
}

Size min(Size left, Size right) { return extremum(Atom::Kind::Min, left, right); }
Size max(Size left, Size right) { return extremum(Atom::Kind::Max, left, right); }

Size join(Size left, Size right) {
  if (left.identical(right) || left.resolved().identical(right.resolved())) return left;
  const bool is_size = range_of(left).low >= 0 && range_of(right).low >= 0;
  return is_size ? Size::unknown() : Size::unknown_integer();
}

}  // namespace tsensor
