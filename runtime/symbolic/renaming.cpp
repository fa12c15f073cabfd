#include "runtime/symbolic/renaming.hpp"

namespace tsensor {

bool all_symbols(Size size, const std::function<bool(SymbolId)>& holds) {
  if (size.is_number()) return true;
  const Symbols& symbols = Symbols::current();
  if (const Atom* atom = symbols.atom_of(size))
    return all_symbols(atom->first, holds) && all_symbols(atom->second, holds);
  if (size.kind() == Size::Kind::Symbol) return holds(size.payload());
  for (const Term& term : symbols.terms_of(size))
    for (const SymbolId factor : term.factors)
      if (!all_symbols(size_of(factor), holds)) return false;
  return true;
}

Size renamed(Size size, const Renaming& renaming) {
  if (all_symbols(size, [&](SymbolId symbol) { return renaming(symbol) == symbol; })) return size;
  Symbols& symbols = Symbols::current();
  if (const Atom* atom = symbols.atom_of(size)) {
    Atom other{atom->kind, renamed(atom->first, renaming), renamed(atom->second, renaming)};
    // The terms may have changed places, and `is_equal` looks for a positive lead.
    if (other.kind == Atom::Kind::IsZero && affine_form(other.first).sign < 0)
      other.first = -other.first;
    return symbols.intern(other);
  }
  if (size.kind() == Size::Kind::Symbol) return size_of(renaming(size.payload()));
  Size sum = 0;
  for (const Term& term : symbols.terms_of(size)) {
    Size product = term.coefficient;
    for (const SymbolId factor : term.factors)
      product = product * renamed(size_of(factor), renaming);
    sum = sum + product;
  }
  return sum;
}

Fact renamed(const Fact& fact, const Renaming& renaming) {
  const Affine form = affine_form(renamed(fact.subject, renaming));
  Fact other{form.body, fact.value, fact.range, fact.is_exact};
  if (fact.value) other.value = renamed(*fact.value, renaming) * form.sign;
  if (form.sign < 0) other.range = {-fact.range.high, -fact.range.low};
  return other;
}

}  // namespace tsensor
