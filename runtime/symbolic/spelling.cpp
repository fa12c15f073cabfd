#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "runtime/size.hpp"
#include "runtime/symbolic/symbols.hpp"

namespace tsensor {
namespace {

bool has_spelling(Size size, bool takes_labels) {
  const Symbols& symbols = Symbols::current();
  for (const Term& term : symbols.expand(size)) {
    for (const SymbolId factor : term.factors) {
      if (Symbols::class_of(factor) == SymbolClass::Declared) continue;
      if (takes_labels && symbols.name_of(factor) != nullptr) continue;
      const Atom* atom = symbols.atom_of(size_of(factor));
      if (atom == nullptr || atom->kind > Atom::Kind::Max ||
          !has_spelling(atom->first, takes_labels) || !has_spelling(atom->second, takes_labels))
        return false;
    }
  }
  return true;
}

std::string spell(Size size);

std::string spell_operand(Size size) {
  const bool is_plain = size.kind() != Size::Kind::Polynomial && !Symbols::current().atom_of(size);
  return is_plain ? spell(size) : fmt::format("({})", spell(size));
}

std::string spell_factor(SymbolId symbol, bool is_alone) {
  const Atom* atom = Symbols::current().atom_of(size_of(symbol));
  if (atom == nullptr) return *Symbols::current().name_of(symbol);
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
  std::vector<Part> parts;
  for (const Term& term : Symbols::current().expand(size)) {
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

bool Size::is_spelled() const { return is_number() || has_spelling(resolved(), false); }

std::string Size::to_string() const {
  const Size size = resolved();
  return size.is_number() || has_spelling(size, true) ? spell(size) : "?";
}

}  // namespace tsensor
