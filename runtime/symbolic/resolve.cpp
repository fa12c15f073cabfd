// Puts the current assumptions into a size, and bounds its value.
#include <algorithm>
#include <cmath>

#include "runtime/shape.hpp"
#include "runtime/symbolic/symbols.hpp"
#include "runtime/work.hpp"

namespace tsensor {
namespace {

constexpr double kInfinity = Interval::kInfinity;

bool is_plain_symbol(Size size) {
  return size.kind() == Size::Kind::Symbol &&
         Symbols::class_of(size.payload()) != SymbolClass::Atom;
}

Size rebuild(Size symbol, const Atom& atom) {
  if (atom.kind == Atom::Kind::RunAxis) return symbol;
  if (atom.kind == Atom::Kind::RunCount) {
    const Shape run = Shape({}, atom.first).resolved();
    return run.run.identical(atom.first) ? symbol : run.element_count();
  }
  const Size first = atom.first.resolved();
  const Size second = atom.second.resolved();
  const bool is_same = first.identical(atom.first) && second.identical(atom.second);
  if (is_same) {
    const Interval range = range_of(symbol);
    return range.low == range.high ? Size(static_cast<std::int64_t>(range.low)) : symbol;
  }
  switch (atom.kind) {
    case Atom::Kind::FloorDiv:
      return floor_div(first, second);
    case Atom::Kind::Modulo:
      return floor_mod(first, second);
    case Atom::Kind::Min:
      return min(first, second);
    case Atom::Kind::Max:
      return max(first, second);
    case Atom::Kind::IsZero:
      return is_equal(first, 0);
    default:
      return is_less(first, 0);
  }
}

/// `b * (a // b)` is `a` where the division is known to be exact.
std::optional<Size> undo_division(const Symbols& symbols, const Term& term) {
  for (const SymbolId factor : term.factors) {
    const Fact* fact = symbols.fact_about(size_of(factor));
    if (fact == nullptr || !fact->is_exact) continue;
    const Atom& division = *symbols.atom_of(size_of(factor));
    const auto rest = divide_exactly({&term, 1}, symbols.expand(division.second * size_of(factor)));
    if (rest) return Symbols::current().intern(rest) * division.first;
  }
  return std::nullopt;
}

Size resolve_polynomial(Symbols& symbols, Size polynomial) {
  const Terms terms = symbols.terms_of(polynomial);
  Size result = polynomial;
  for (const Term& term : terms) {
    const auto is_settled = [](SymbolId id) {
      return size_of(id).resolved().identical(size_of(id));
    };
    std::optional<Size> replacement = undo_division(symbols, term);
    if (!replacement && !std::all_of(term.factors.begin(), term.factors.end(), is_settled)) {
      replacement = term.coefficient;
      for (const SymbolId id : term.factors) replacement = *replacement * size_of(id).resolved();
    }
    if (replacement) result = result - symbols.intern(Polynomial{term}) + *replacement;
  }
  if (!result.identical(polynomial)) return result.resolved();
  const Affine form = affine_form(polynomial);
  const Fact* fact = symbols.fact_about(form.body);
  return fact != nullptr && fact->value ? *fact->value * form.sign + form.constant : polynomial;
}

double times(double left, double right) { return left == 0 || right == 0 ? 0 : left * right; }

Interval times(Interval left, Interval right) {
  const auto [low, high] = std::minmax({times(left.low, right.low), times(left.low, right.high),
                                        times(left.high, right.low), times(left.high, right.high)});
  return {low, high};
}

Interval range_of_atom(const Atom& atom) {
  if (atom.kind == Atom::Kind::RunAxis || atom.kind == Atom::Kind::RunCount) return {0, kInfinity};
  const Interval first = range_of(atom.first);
  const Interval second = range_of(atom.second);
  switch (atom.kind) {
    case Atom::Kind::FloorDiv:
      if (second.low > 0 && second.low == second.high)
        return {std::floor(first.low / second.low), std::floor(first.high / second.low)};
      return first.low >= 0 && second.low >= 0 ? Interval{0, first.high} : Interval{};
    case Atom::Kind::Modulo:
      return second.low >= 0 ? Interval{0, std::max(second.high - 1, 0.0)} : Interval{};
    case Atom::Kind::Min:
      return {std::min(first.low, second.low), std::min(first.high, second.high)};
    case Atom::Kind::Max:
      return {std::max(first.low, second.low), std::max(first.high, second.high)};
    case Atom::Kind::IsZero:
      return {0, first.low > 0 || first.high < 0 ? 0.0 : 1.0};
    default:
      return {first.high < 0 ? 1.0 : 0.0, first.low >= 0 ? 0.0 : 1.0};
  }
}

Interval natural_range(const Symbols& symbols, Size size) {
  if (size.kind() == Size::Kind::Polynomial) {
    Interval sum{0, 0};
    for (const Term& term : symbols.terms_of(size)) {
      const auto coefficient = static_cast<double>(term.coefficient);
      Interval product = Interval{coefficient, coefficient}.loosened();
      for (const SymbolId factor : term.factors)
        product = times(product, range_of(size_of(factor))).loosened();
      sum = {sum.low + product.low, sum.high + product.high};
    }
    return sum;
  }
  switch (Symbols::class_of(size.payload())) {
    case SymbolClass::Integer:
      return {};
    case SymbolClass::NonNegative:
      return {0, kInfinity};
    case SymbolClass::Flag:
      return {0, 1};
    case SymbolClass::Declared:
      return {1, kInfinity};
    default:
      return work::afford(2) ? range_of_atom(*symbols.atom_of(size)) : Interval();
  }
}

Interval assumed_range(const Symbols& symbols, Size size) {
  Interval range = natural_range(symbols, size).loosened();
  if (!symbols.assumptions) return range;
  const Affine form = affine_form(size);
  const bool is_exact = std::abs(static_cast<double>(form.constant)) < Interval::kLargestExact;
  if (const Fact* fact = is_exact ? symbols.fact_about(form.body) : nullptr) {
    const Interval scaled =
        form.sign > 0 ? fact->range : Interval{-fact->range.high, -fact->range.low};
    range = {std::max(range.low, scaled.low + form.constant),
             std::min(range.high, scaled.high + form.constant)};
  }
  return range.loosened();
}

}  // namespace

Size Size::resolve_symbols() const {
  Symbols& symbols = Symbols::current();
  if (!symbols.assumptions) return *this;
  // Facts about atoms can refer to each other in a circle; stopping early is merely less precise.
  constexpr int kMaxDepth = 24;
  thread_local int depth = 0;
  if (depth >= kMaxDepth || (depth > 0 && !work::afford(1))) return *this;
  const auto with_own_origin = [&](Size size) {
    return origin() != 0 ? size.with_origin(origin()) : size;
  };
  if (is_plain_symbol(*this)) {
    const Fact* fact = symbols.fact_about(*this);
    if (fact == nullptr || !fact->value) return *this;
    if (fact->value->is_number()) return with_own_origin(*fact->value);
  } else if (const auto form = shifted_symbol(*this); form && is_plain_symbol(form->body)) {
    const Fact* fact = symbols.fact_about(form->body);
    if (fact == nullptr || !fact->value) return *this;
    if (fact->value->is_number())
      return with_own_origin(fact->value->with_origin(0) * form->sign + form->constant);
  }
  const std::uint64_t version = symbols.assumptions.version();
  if (const Symbols::Conclusions* known = symbols.conclusions_about(*this);
      known != nullptr && known->resolved_under == version)
    return with_own_origin(known->resolved);
  ++depth;
  Size result = with_origin(0);
  if (kind() == Kind::Polynomial) {
    result = resolve_polynomial(symbols, result);
  } else if (const Fact* fact = symbols.fact_about(*this); fact != nullptr && fact->value) {
    result = fact->value->resolved();
  } else if (const Atom* atom = symbols.atom_of(*this)) {
    result = rebuild(result, *atom);
    if (!result.identical(*this)) result = result.resolved();
  }
  --depth;
  if (Symbols::Conclusions* kept = symbols.conclusions_about(*this)) {
    kept->resolved_under = version;
    kept->resolved = result;
  }
  return with_own_origin(result);
}

Interval range_of(Size size) {
  if (size.is_number()) {
    const auto number = static_cast<double>(size.number());
    return Interval{number, number}.loosened();
  }
  Symbols& symbols = Symbols::current();
  if (is_plain_symbol(size)) return assumed_range(symbols, size);
  if (const auto form = shifted_symbol(size); form && form->constant == 1) {
    const Interval body = range_of(form->body);
    const Interval scaled = form->sign > 0 ? body : Interval{-body.high, -body.low};
    return Interval{scaled.low + 1, scaled.high + 1}.loosened();
  }
  const std::uint64_t version = symbols.assumptions.version();
  if (const Symbols::Conclusions* known = symbols.conclusions_about(size);
      known != nullptr && known->range_under == version)
    return known->range;
  const Interval range = assumed_range(symbols, size);
  if (Symbols::Conclusions* kept = symbols.conclusions_about(size)) {
    kept->range_under = version;
    kept->range = range;
  }
  return range;
}

}  // namespace tsensor
