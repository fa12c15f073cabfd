// Comparing sizes, and learning from comparisons that are assumed.
#include <algorithm>
#include <numeric>
#include <tuple>

#include "runtime/size.hpp"
#include "runtime/symbolic/symbols.hpp"

namespace tsensor {
namespace {

Fact fact_for(Size subject) {
  const Fact* known = Symbols::current().fact_about(subject);
  return known != nullptr ? *known : Fact{subject.with_origin(0), {}, {}};
}

/// Whether `visit` holds for any symbol of `size`, those inside atoms included.
template <typename Visit>
bool any_symbol(Size size, const Visit& visit) {
  const Symbols& symbols = Symbols::current();
  for (const Term& term : symbols.expand(size)) {
    for (const SymbolId factor : term.factors) {
      if (visit(factor)) return true;
      const Atom* atom = symbols.atom_of(size_of(factor));
      if (atom != nullptr && atom->kind != Atom::Kind::RunAxis &&
          (any_symbol(atom->first, visit) || any_symbol(atom->second, visit)))
        return true;
    }
  }
  return false;
}

bool is_flag(Size size) {
  return size.kind() == Size::Kind::Symbol &&
         Symbols::class_of(size.payload()) == SymbolClass::Flag;
}

bool is_variable(SymbolId symbol) {
  const Atom* atom = Symbols::current().atom_of(size_of(symbol));
  return atom == nullptr || atom->kind == Atom::Kind::RunAxis;
}

void assume_within(Size size, Interval range) {
  if (size.is_number()) return;
  const Affine form = affine_form(size);
  range = Interval{range.low - form.constant, range.high - form.constant}.loosened();
  if (form.sign < 0) range = {-range.high, -range.low};
  const Interval before = range_of(form.body);
  Fact fact = fact_for(form.body);
  fact.range = {std::max(before.low, range.low), std::min(before.high, range.high)};
  if (fact.range.low > fact.range.high) return;
  if (fact.range.low == fact.range.high) fact.value = static_cast<std::int64_t>(fact.range.low);
  Symbols::current().record(fact);
}

void assume_exact(Size quotient) {
  for (const Term& term : Symbols::current().expand(quotient)) {
    for (const SymbolId factor : term.factors) {
      const Atom* atom = Symbols::current().atom_of(size_of(factor));
      if (atom == nullptr || atom->kind != Atom::Kind::FloorDiv) continue;
      Fact fact = fact_for(size_of(factor));
      fact.is_exact = true;
      Symbols::current().record(fact);
    }
  }
}

/// If `difference` is 0 once its divisions are exact, assumes that they are.
bool assume_divisible(Size difference) {
  Symbols& symbols = Symbols::current();
  const Assumptions before = symbols.assumptions;
  assume_exact(difference);
  if (symbols.assumptions != before && difference.is(0)) return true;
  symbols.assumptions = before;
  return false;
}

/// `left - right` without the sizes that both are multiples of, since `B*100` against `B*64` is
/// about 100 and 64 unless the tensor is empty.
Size reduced_difference(Size left, Size right) {
  Symbols& symbols = Symbols::current();
  left = left.resolved();
  right = right.resolved();
  Term common{1, {}};
  for (const SymbolId factor : common_factors(symbols.expand(left), symbols.expand(right)))
    if (range_of(size_of(factor)).high > 1) common.factors.push_back(factor);
  if (common.factors.empty()) return left - right;
  return symbols.intern(divide_exactly(symbols.expand(left - right), {&common, 1}));
}

/// Solves `difference == 0` for a symbol, preferring a nameless and a recent one.
bool bind_a_symbol(Size difference) {
  Symbols& symbols = Symbols::current();
  std::optional<std::pair<SymbolId, Size>> best;
  const auto rank = [&symbols](SymbolId id) {
    return std::tuple(Symbols::class_of(id) != SymbolClass::Declared,
                      symbols.name_of(id) == nullptr, id);
  };
  for (const Term& term : symbols.expand(difference)) {
    if (term.factors.size() != 1 || !is_variable(term.factors[0])) continue;
    const SymbolId symbol = term.factors[0];
    const Size others = symbols.intern(Polynomial{term}) - difference;
    const auto solution =
        divide_exactly(symbols.expand(others), Polynomial{Term{term.coefficient, {}}});
    if (!solution || any_symbol(others, [&](SymbolId id) { return id == symbol; })) continue;
    if (!best || rank(symbol) > rank(best->first)) best.emplace(symbol, symbols.intern(solution));
  }
  if (!best) return false;
  const Interval range = range_of(size_of(best->first));
  Fact fact = fact_for(size_of(best->first));
  fact.value = best->second;
  symbols.record(fact);
  if (range.low > range_of(best->second).low)
    assume_within(best->second, {range.low, Interval::kInfinity});
  return true;
}

/// The value of `size` when declared symbol number `i` is `base * (2 + (i * stride) % 7)`.
std::optional<std::int64_t> sampled_value(Size size, std::int64_t base, std::int64_t stride) {
  Symbols& symbols = Symbols::current();
  const Assumptions before = symbols.assumptions;
  any_symbol(size, [&](SymbolId id) {
    if (Symbols::class_of(id) == SymbolClass::Declared)
      symbols.record({size_of(id), base * (2 + ((id >> 3) * stride) % 7), {}});
    return false;
  });
  const std::optional<std::int64_t> value = size.known();
  symbols.assumptions = before;
  return value;
}

/// Whether a difference of declared sizes is more than a name against a number or a need to divide.
bool is_apart(Size difference) {
  Symbols& symbols = Symbols::current();
  const Polynomial terms = symbols.expand(difference);
  const auto is_atom = [](SymbolId id) { return Symbols::class_of(id) == SymbolClass::Atom; };
  if (!any_symbol(difference, is_atom)) return terms.size() > 2 || constant_of(terms) == 0;

  const Assumptions before = symbols.assumptions;
  const bool divides = assume_divisible(difference);
  symbols.assumptions = before;
  if (divides) return false;
  for (const std::int64_t base : {1, 3, 64 * 315})
    for (const std::int64_t stride : {1, 3})
      if (sampled_value(difference, base, stride).value_or(0) == 0) return false;
  return true;
}

}  // namespace

Size is_equal(Size left, Size right) {
  if (left.identical(right)) return 1;
  if (left.is_number() && right.is_number()) return 0;
  Size difference = (left - right).resolved();
  if (difference.is_number()) return difference.number() == 0 ? 1 : 0;
  const Interval range = range_of(difference);
  if (range.low > 0 || range.high < 0) return 0;
  if (range.low == range.high) return 1;
  if (range.low == 0 && range.high == 1) return Size(1) - difference;
  if (range.low == -1 && range.high == 0) return difference + 1;

  Symbols& symbols = Symbols::current();
  const Polynomial terms = symbols.expand(difference);
  std::int64_t step = 0;
  for (const Term& term : terms)
    if (!term.factors.empty()) step = std::gcd(step, term.coefficient);
  if (constant_of(terms) % step != 0) return 0;
  if (terms[0].coefficient < 0) difference = -difference;
  return symbols.intern(Atom{Atom::Kind::IsZero, difference, 0}).resolved();
}

Size is_less(Size left, Size right) {
  if (left.is_number() && right.is_number()) return left.number() < right.number() ? 1 : 0;
  const Size difference = (left - right).resolved();
  const Interval range = range_of(difference);
  if (range.high < 0) return 1;
  if (range.low >= 0) return 0;
  return Symbols::current().intern(Atom{Atom::Kind::IsNegative, difference, 0}).resolved();
}

Truth decide_symbols(Size condition) {
  condition = condition.resolved();
  if (condition.is_number()) return truth_of(condition.number() != 0);
  const Interval range = range_of(condition);
  if (range.low > 0 || range.high < 0) return Truth::Yes;
  return range.low == range.high ? Truth::No : Truth::Unknown;
}

void assume(Size condition, bool holds) {
  condition = condition.resolved();
  if (condition.is_number()) return;
  Symbols& symbols = Symbols::current();
  if (is_flag(condition)) return assume_within(condition, holds ? Interval{1, 1} : Interval{0, 0});
  if (const auto form = shifted_symbol(condition);
      form && form->sign < 0 && form->constant == 1 && is_flag(form->body))
    return assume(form->body, !holds);
  if (const Atom* atom = symbols.atom_of(condition); atom && atom->kind == Atom::Kind::IsZero) {
    if (holds) return assume_equal(atom->first, 0);
    const Interval range = range_of(atom->first);
    if (range.low == 0) return assume_within(atom->first, {1, Interval::kInfinity});
    if (range.high == 0) return assume_within(atom->first, {-Interval::kInfinity, -1});
    return assume_within(condition, {0, 0});
  } else if (atom != nullptr && atom->kind == Atom::Kind::IsNegative) {
    return assume_within(
        atom->first, holds ? Interval{-Interval::kInfinity, -1} : Interval{0, Interval::kInfinity});
  }
  if (!holds) {
    // "Not all of these" is one minus a product, and its being false makes each of them true.
    const Polynomial opposite = symbols.expand(Size(1) - condition);
    if (constant_of(opposite) == 0 && opposite.size() == 1)
      return assume(Size(1) - condition, true);
    return assume_equal(condition, 0);
  }
  // A product holds only if each factor does, whether the factor is `c` or `1 - c`.
  const Polynomial terms = symbols.expand(condition);
  for (const SymbolId symbol : terms[0].factors) {
    const Size factor = size_of(symbol);
    if (factor.identical(condition)) break;
    if (divide_exactly(terms, symbols.expand(factor))) assume(factor, true);
    const Interval range = range_of(factor);
    if (range.low == 0 && range.high == 1 &&
        divide_exactly(terms, symbols.expand(Size(1) - factor)))
      assume(factor, false);
  }
  condition = condition.resolved();
  if (condition.is_number()) return;
  if (range_of(condition).low >= 0) return assume_within(condition, {1, Interval::kInfinity});
  assume_within(symbols.intern(Atom{Atom::Kind::IsZero, condition, 0}), {0, 0});
}

Truth equal(Size left, Size right) { return decide(is_equal(left, right)); }
Truth less(Size left, Size right) { return decide(is_less(left, right)); }

Truth fits(Size left, Size right) {
  const Truth plainly = equal(left, right);
  if (plainly != Truth::Unknown) return plainly;
  const Size difference = reduced_difference(left, right);
  if (const Truth same = equal(difference, 0); same != Truth::Unknown) return same;
  const bool both_named = !left.known() && !right.known() && difference.is_spelled();
  return both_named && is_apart(difference) ? Truth::No : Truth::Unknown;
}

void assume_equal(Size left, Size right) {
  const Size difference = reduced_difference(left, right);
  if (difference.is_number() || assume_divisible(difference) || bind_a_symbol(difference)) return;
  const Affine form = affine_form(difference);
  if (const Atom* atom = Symbols::current().atom_of(form.body)) {
    if (atom->kind == Atom::Kind::IsZero || atom->kind == Atom::Kind::IsNegative)
      return assume(form.body, form.constant != 0);
    if (atom->kind == Atom::Kind::Modulo && form.constant == 0)
      assume_exact(floor_div(atom->first, atom->second));
  }
  assume_within(difference, {0, 0});
}

}  // namespace tsensor
