#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "runtime/small_vector.hpp"

namespace tsensor {

using SymbolId = std::int64_t;

/// A product of symbols, sorted, with a symbol repeated for its power.
class Monomial {
 public:
  using value_type = SymbolId;
  static constexpr std::size_t kMaxDegree = 6;

  Monomial() = default;
  Monomial(SymbolId symbol) : size_(1), symbols_{symbol} {}

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const SymbolId* begin() const { return symbols_.data(); }
  const SymbolId* end() const { return begin() + size_; }
  SymbolId operator[](std::size_t index) const { return symbols_[index]; }
  /// Requires a degree below kMaxDegree.
  void push_back(SymbolId symbol) { symbols_[size_++] = symbol; }
  bool operator==(const Monomial&) const = default;

 private:
  std::size_t size_ = 0;
  std::array<SymbolId, kMaxDegree> symbols_{};
};

struct Term {
  std::int64_t coefficient = 0;
  Monomial factors;
  bool operator==(const Term&) const = default;
};

/// Terms with distinct monomials and no zero coefficient, highest degree first.
using Polynomial = SmallVector<Term, 4>;
using Terms = std::span<const Term>;

/// These are empty on overflow, or when the result has too many terms or too high a degree to be
/// worth keeping. `add` gives `left + scale * right`.
std::optional<Polynomial> add(Terms left, Terms right, std::int64_t scale);
std::optional<Polynomial> multiply(Terms left, Terms right);
/// Empty unless the division leaves no remainder.
std::optional<Polynomial> divide_exactly(Terms dividend, Terms divisor);

std::int64_t constant_of(Terms polynomial);
/// The symbols that every term of both has.
Monomial common_factors(Terms left, Terms right);

}  // namespace tsensor
