#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/symbolic/polynomial.hpp"

namespace tsensor {

struct SymbolName {
  std::string text;
  /// The text stands for the symbol plus this, as `H` does for `n//2 + 1`.
  std::int64_t offset = 0;
};

/// Says what `Size::to_string` calls the symbols that would otherwise be `?`. Names are for people,
/// and nothing that is decided depends on them. It is the thread's current one while it lives.
class SymbolNamer {
 public:
  SymbolNamer();
  SymbolNamer(const SymbolNamer&) = delete;
  SymbolNamer& operator=(const SymbolNamer&) = delete;
  virtual ~SymbolNamer();

  /// Null if there is none.
  static SymbolNamer* current();

  /// Empty only for a formula that is best spelled out.
  virtual std::optional<SymbolName> name_of(SymbolId symbol) = 0;
  /// A library's word for a size that it has made up.
  virtual void suggest(SymbolId symbol, std::string_view name) = 0;

 private:
  SymbolNamer* outer_;
};

/// Whether a symbol is a division, a remainder, a minimum or a maximum of other sizes.
bool is_formula(SymbolId symbol);

}  // namespace tsensor
