#include "runtime/symbolic/symbols.hpp"

#include <algorithm>
#include <utility>

#include "runtime/integer_ranges.hpp"
#include "runtime/work.hpp"

namespace tsensor {
namespace {

/// Resolving a size walks its atoms, so their nesting is bounded.
constexpr int kMaxAtomDepth = 6;
/// What the tables spend on each entry.
constexpr std::size_t kInternedBytes = 48;

}  // namespace

Symbols::Symbols() : outer_(std::exchange(current_, this)) { forget_ranged_symbols(); }

Symbols::~Symbols() {
  forget_ranged_symbols();
  current_ = outer_;
}

Size Symbols::declare(std::string_view name) {
  names_.emplace_back(name);
  return symbol(SymbolClass::Declared, static_cast<std::int64_t>(names_.size()) - 1);
}

const std::string* Symbols::name_of(SymbolId symbol) const {
  if (class_of(symbol) == SymbolClass::Declared) return &names_[symbol >> 3];
  const auto found = labels_.find(symbol);
  return found != labels_.end() ? &found->second : nullptr;
}

Size Symbols::intern(const Atom& atom) {
  int depth = 1;
  const auto note = [&](SymbolId factor) {
    note_tested_symbol(factor);
    if (class_of(factor) == SymbolClass::Atom)
      depth = std::max(depth, atom_depths_[factor >> 3] + 1);
  };
  for (const Size operand : {atom.first, atom.second}) {
    if (operand.kind() == Size::Kind::Symbol) note(operand.payload());
    if (operand.kind() != Size::Kind::Polynomial) continue;
    for (const Term& term : terms_of(operand)) std::ranges::for_each(term.factors, note);
  }
  if (depth > kMaxAtomDepth) {
    const bool is_condition =
        atom.kind == Atom::Kind::IsZero || atom.kind == Atom::Kind::IsNegative;
    return fresh(is_condition ? SymbolClass::Flag : SymbolClass::Integer);
  }
  std::uint64_t hash =
      InternIndex::mix(static_cast<std::uint64_t>(atom.kind), atom.first.payload());
  hash = InternIndex::mix(hash, atom.second.payload());
  const std::uint32_t index = atom_index_.find_or_add(hash, [&](std::uint32_t position) {
    const Atom& other = atoms_[position];
    return other.kind == atom.kind && other.first.identical(atom.first) &&
           other.second.identical(atom.second);
  });
  if (index == atoms_.size()) {
    atoms_.push_back({atom.kind, atom.first.with_origin(0), atom.second.with_origin(0)});
    atom_depths_.push_back(depth);
    work::count_kept(sizeof(Atom) + kInternedBytes);
  }
  return symbol(SymbolClass::Atom, index);
}

Size Symbols::intern(const std::optional<Polynomial>& polynomial) {
  return polynomial ? intern(*polynomial) : fresh(SymbolClass::Integer);
}

Size Symbols::intern(const Polynomial& polynomial) {
  if (polynomial.empty()) return 0;
  const Term& lead = polynomial[0];
  if (lead.factors.empty()) return lead.coefficient;
  if (polynomial.size() == 1 && lead.coefficient == 1 && lead.factors.size() == 1)
    return size_of(lead.factors[0]);

  std::uint64_t hash = 0;
  for (const Term& term : polynomial) {
    hash = InternIndex::mix(hash, term.coefficient);
    for (const SymbolId factor : term.factors) hash = InternIndex::mix(hash, factor);
  }
  const std::uint32_t index = polynomial_index_.find_or_add(hash, [&](std::uint32_t position) {
    return std::ranges::equal(polynomials_[position], polynomial);
  });
  if (index == polynomials_.size()) {
    Term* const stored = std::pmr::polymorphic_allocator<Term>(&terms_).allocate(polynomial.size());
    std::uninitialized_copy(polynomial.begin(), polynomial.end(), stored);
    polynomials_.emplace_back(stored, polynomial.size());
    work::count_kept(polynomial.size() * sizeof(Term) + kInternedBytes);
  }
  return {Size::Kind::Polynomial, index};
}

bool Symbols::is_fresh_since(Size size, std::int64_t serial) {
  return size.kind() == Size::Kind::Symbol && class_of(size.payload()) < SymbolClass::Declared &&
         (size.payload() >> 3) > serial;
}

Polynomial Symbols::expand(Size size) const {
  if (size.kind() == Size::Kind::Polynomial) return Polynomial(terms_of(size));
  if (size.kind() == Size::Kind::Symbol) return {Term{1, {size.payload()}}};
  return size.number() == 0 ? Polynomial() : Polynomial{Term{size.number(), {}}};
}

const Atom* Symbols::atom_of(Size size) const {
  const bool is_atom =
      size.kind() == Size::Kind::Symbol && class_of(size.payload()) == SymbolClass::Atom;
  return is_atom ? &atoms_[size.payload() >> 3] : nullptr;
}

Symbols::Conclusions* Symbols::conclusions_about(Size size) {
  constexpr std::size_t kPlaces = 512;
  const bool is_polynomial = size.kind() == Size::Kind::Polynomial;
  if (!is_polynomial && class_of(size.payload()) != SymbolClass::Atom) return nullptr;
  conclusions_.resize(kPlaces);
  const auto number = static_cast<std::size_t>(size.payload());
  auto& [owner, conclusions] = conclusions_[(is_polynomial ? number * 2 : number >> 2U) % kPlaces];
  if (!owner.identical(size)) owner = size, conclusions = {};
  return &conclusions;
}

std::optional<Affine> shifted_symbol(Size size) {
  if (size.kind() != Size::Kind::Polynomial) return std::nullopt;
  const Terms terms = Symbols::current().terms_of(size);
  const Term& lead = terms.front();
  if (terms.size() != 2 || lead.factors.size() != 1 || !terms.back().factors.empty() ||
      (lead.coefficient != 1 && lead.coefficient != -1))
    return std::nullopt;
  return Affine{size_of(lead.factors[0]), lead.coefficient, terms.back().coefficient};
}

Affine affine_form(Size size) {
  if (size.kind() != Size::Kind::Polynomial) return {size};
  if (const std::optional<Affine> form = shifted_symbol(size)) return *form;
  Symbols& symbols = Symbols::current();
  const Terms stored = symbols.terms_of(size);
  const std::int64_t constant = constant_of(stored);
  const std::int64_t sign = stored.front().coefficient < 0 ? -1 : 1;
  if (constant == 0 && sign == 1) return {size};
  Polynomial terms(stored);
  if (constant != 0) terms.pop_back();
  for (Term& term : terms) term.coefficient *= sign;
  return {symbols.intern(terms), sign, constant};
}

}  // namespace tsensor
