#pragma once

#include <functional>

#include "runtime/symbolic/symbols.hpp"

/// Carries sizes and facts over from some symbols to others. Atoms are looked into, so a symbol
/// here is never one.
namespace tsensor {

using Renaming = std::function<SymbolId(SymbolId)>;

/// Whether `holds` is true of each symbol of `size`.
bool all_symbols(Size size, const std::function<bool(SymbolId)>& holds);
/// Symbols that differ must stay apart.
Size renamed(Size size, const Renaming& renaming);
Fact renamed(const Fact& fact, const Renaming& renaming);

}  // namespace tsensor
