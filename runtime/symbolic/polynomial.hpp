#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "runtime/small_vector.hpp"

namespace tsensor {

using SymbolId = std::int64_t;
/// A product of symbols, sorted, with a symbol repeated for its power.
using Monomial = SmallVector<SymbolId, 4>;

struct Term {
  std::int64_t coefficient = 0;
  Monomial factors;
};

/// Terms with distinct monomials and no zero coefficient, highest degree first.
using Polynomial = std::vector<Term>;

/// These are empty on overflow, or when the result has too many terms or too high a degree to be
/// worth keeping. `add` gives `left + scale * right`.
std::optional<Polynomial> add(const Polynomial& left, const Polynomial& right, std::int64_t scale);
std::optional<Polynomial> multiply(const Polynomial& left, const Polynomial& right);
/// Empty unless the division leaves no remainder.
std::optional<Polynomial> divide_exactly(Polynomial dividend, const Polynomial& divisor);

std::int64_t constant_of(const Polynomial& polynomial);
/// The symbols that every term of both has.
Monomial common_factors(const Polynomial& left, const Polynomial& right);

}  // namespace tsensor
