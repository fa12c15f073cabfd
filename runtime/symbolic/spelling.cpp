#include "runtime/symbolic/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>
#include <utility>

#include "runtime/size.hpp"
#include "runtime/symbolic/symbols.hpp"

namespace tsensor {
namespace {

thread_local SymbolNamer* current_namer = nullptr;

bool has_spelling(Size size, bool takes_labels) {
  const Symbols& symbols = Symbols::current();
  for (const Term& term : symbols.expand(size)) {
    for (const SymbolId factor : term.factors) {
      if (Symbols::class_of(factor) == SymbolClass::Declared) continue;
      if (takes_labels && symbols.name_of(factor) != nullptr) continue;
      const Atom* atom = symbols.atom_of(size_of(factor));
      if (!is_formula(factor) || !has_spelling(atom->first, takes_labels) ||
          !has_spelling(atom->second, takes_labels))
        return false;
    }
  }
  return true;
}

std::optional<SymbolName> printed_name(SymbolId symbol) {
  if (current_namer != nullptr) return current_namer->name_of(symbol);
  const std::string* name = Symbols::current().name_of(symbol);
  return name != nullptr ? std::optional(SymbolName{*name}) : std::nullopt;
}

/// Once `width` is known to be `heads` times some other size, that product is still called `width`.
Polynomial with_labels_restored(Size size) {
  const Symbols& symbols = Symbols::current();
  Polynomial terms = symbols.expand(size);
  const auto is_product = [](const Term& term) {
    return term.factors.size() + (term.coefficient != 1 ? 1 : 0) > 1;
  };
  if (current_namer == nullptr || std::ranges::none_of(terms, is_product)) return terms;
  const auto is_labelled = [&](SymbolId symbol) { return symbols.name_of(symbol) != nullptr; };
  for (const Fact& fact : symbols.assumptions.learnt_since({})) {
    if (!fact.value || fact.subject.kind() != Size::Kind::Symbol ||
        !is_labelled(fact.subject.payload()))
      continue;
    const Polynomial product = symbols.expand(fact.value->resolved());
    if (product.size() != 1 || std::ranges::all_of(product[0].factors, is_labelled)) continue;
    for (Term& term : terms) {
      const std::optional<Polynomial> rest = divide_exactly({&term, 1}, product);
      const auto named = rest ? multiply(*rest, symbols.expand(fact.subject)) : std::nullopt;
      if (named) term = (*named)[0];
    }
  }
  return terms;
}

/// The terms of `size`, where each symbol stands for what its name does.
std::optional<Polynomial> in_named_terms(Size size) {
  std::optional<Polynomial> sum = Polynomial();
  for (const Term& term : with_labels_restored(size)) {
    std::optional<Polynomial> product = Polynomial{Term{1, {}}};
    for (const SymbolId factor : term.factors) {
      Polynomial named{Term{1, {factor}}};
      if (const auto name = printed_name(factor); name && name->offset != 0)
        named.push_back({-name->offset, {}});
      if (product) product = multiply(*product, named);
    }
    sum = sum && product ? add(*sum, *product, term.coefficient) : std::nullopt;
  }
  return sum;
}

std::string spell(Size size);

std::string spell_operand(Size size) {
  const std::string text = spell(size);
  const std::optional<Polynomial> terms = in_named_terms(size);
  const bool is_name = terms && terms->size() == 1 && (*terms)[0].coefficient == 1 &&
                       (*terms)[0].factors.size() == 1 && printed_name((*terms)[0].factors[0]);
  return size.is_number() || is_name ? text : fmt::format("({})", text);
}

std::string spell_factor(SymbolId symbol, bool is_alone) {
  if (std::optional<SymbolName> name = printed_name(symbol)) return std::move(name->text);
  const Atom* atom = Symbols::current().atom_of(size_of(symbol));
  if (atom->kind == Atom::Kind::Min || atom->kind == Atom::Kind::Max)
    return fmt::format("{}({}, {})", atom->kind == Atom::Kind::Min ? "min" : "max",
                       spell(atom->first), spell(atom->second));
  const std::string text = spell_operand(atom->first) +
                           (atom->kind == Atom::Kind::FloorDiv ? "//" : "%") +
                           spell_operand(atom->second);
  return is_alone ? text : fmt::format("({})", text);
}

std::string spell(Size size) {
  if (size.is_number()) return std::to_string(size.number());
  struct Part {
    bool is_constant;
    bool is_negative;
    std::string text;
    bool operator<(const Part& other) const {
      return std::tie(is_constant, is_negative, text) <
             std::tie(other.is_constant, other.is_negative, other.text);
    }
  };
  const std::optional<Polynomial> terms = in_named_terms(size);
  if (!terms || terms->empty()) return "?";
  std::vector<Part> parts;
  for (const Term& term : *terms) {
    const std::int64_t scale = std::abs(term.coefficient);
    std::vector<std::string> factors;
    for (const SymbolId factor : term.factors)
      factors.push_back(spell_factor(factor, term.factors.size() == 1 && term.coefficient == 1));
    std::sort(factors.begin(), factors.end());
    std::string text = scale != 1 || factors.empty() ? std::to_string(scale) : "";
    for (const std::string& factor : factors) text += (text.empty() ? "" : "*") + factor;
    parts.push_back({factors.empty(), term.coefficient < 0, text});
  }
  std::sort(parts.begin(), parts.end());
  std::string text = parts.front().is_negative ? "-" : "";
  for (const Part& part : parts) {
    if (&part != &parts.front()) text += part.is_negative ? " - " : " + ";
    text += part.text;
  }
  return text;
}

}  // namespace

SymbolNamer::SymbolNamer() : outer_(std::exchange(current_namer, this)) {}

SymbolNamer::~SymbolNamer() { current_namer = outer_; }

SymbolNamer* SymbolNamer::current() { return current_namer; }

bool is_formula(SymbolId symbol) {
  const Atom* atom = Symbols::current().atom_of(size_of(symbol));
  return atom != nullptr && atom->kind <= Atom::Kind::Max;
}

bool Size::is_spelled() const { return is_number() || has_spelling(resolved(), false); }

std::string Size::to_string() const {
  const Size size = resolved();
  return size.is_number() || current_namer != nullptr || has_spelling(size, true) ? spell(size)
                                                                                  : "?";
}

}  // namespace tsensor
