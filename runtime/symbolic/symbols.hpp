#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <memory>
#include <memory_resource>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/size.hpp"
#include "runtime/symbolic/interning.hpp"
#include "runtime/symbolic/polynomial.hpp"

namespace tsensor {

/// Stored in a SymbolId's low bits. The rest is a serial number, or an index into a table.
enum class SymbolClass : std::uint8_t { Integer, NonNegative, Flag, Declared, Atom };

/// An expression that is no polynomial, and so is a symbol of its own.
struct Atom {
  enum class Kind : std::uint8_t {
    FloorDiv,
    Modulo,
    Min,
    Max,
    /// Conditions on `first`.
    IsZero,
    IsNegative,
    /// The size of axis `second`, counted from the end, of the run of axes `first`.
    RunAxis,
    /// The product of the sizes in the run `first`.
    RunCount,
  };
  Kind kind;
  Size first;
  Size second;
};

struct Interval {
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();
  /// Larger integers are not exact as doubles.
  static constexpr double kLargestExact = 0x1p52;

  /// Bounds that are too large to be exact give way.
  Interval loosened() const {
    return {low < -kLargestExact ? -kInfinity : std::min(low, kLargestExact),
            high > kLargestExact ? kInfinity : std::max(high, -kLargestExact)};
  }

  double low = -kInfinity;
  double high = kInfinity;
};

/// What has been assumed about a symbol, or about a polynomial with no constant term.
struct Fact {
  Size subject;
  std::optional<Size> value;
  Interval range;
  /// For a FloorDiv atom: it leaves no remainder.
  bool is_exact = false;
};

/// The facts of one path, sorted by subject. Shared until changed, so saving them is free.
using Assumptions = std::shared_ptr<const std::vector<Fact>>;

/// The facts that hold on both paths.
Assumptions join(const Assumptions& left, const Assumptions& right);

/// The symbols and assumptions of one evaluation. It is the thread's current one while it lives.
class Symbols {
 public:
  Symbols();
  Symbols(const Symbols&) = delete;
  Symbols& operator=(const Symbols&) = delete;
  ~Symbols();

  static Symbols& current();
  static SymbolClass class_of(SymbolId symbol) { return static_cast<SymbolClass>(symbol & 7); }

  Size fresh(SymbolClass kind) { return symbol(kind, ++serial_); }
  Size declare(std::string_view name);
  Size intern(const Atom& atom);
  /// Unknown for an empty optional.
  Size intern(const std::optional<Polynomial>& polynomial);
  Size intern(const Polynomial& polynomial);

  /// Grows with each fresh symbol.
  std::int64_t serial() const { return serial_; }
  /// Whether `size` is an anonymous symbol made after `serial`.
  static bool is_fresh_since(Size size, std::int64_t serial);

  Polynomial expand(Size size) const;
  Terms terms_of(Size polynomial) const { return polynomials_[polynomial.payload()]; }
  /// Null unless `size` is an atom.
  const Atom* atom_of(Size size) const;
  /// Null for a symbol that is neither declared nor labelled.
  const std::string* name_of(SymbolId symbol) const;
  /// Gives an anonymous symbol a name for messages. It stays as unknown as it was.
  void label(Size symbol, std::string name) { labels_[symbol.payload()] = std::move(name); }

  const Fact* fact_about(Size subject) const;
  /// Adds or replaces a fact. Past a budget new ones are dropped, which only loses precision.
  void record(const Fact& fact);

  Assumptions assumptions;

 private:
  static Size symbol(SymbolClass kind, std::int64_t number) {
    return {Size::Kind::Symbol, number * 8 + static_cast<std::int64_t>(kind)};
  }

  Symbols* outer_;
  std::int64_t serial_ = 0;
  std::vector<std::string> names_;
  std::map<SymbolId, std::string> labels_;
  std::deque<Atom> atoms_;
  std::pmr::monotonic_buffer_resource terms_;
  std::vector<Terms> polynomials_;
  /// How deeply each atom nests others.
  std::vector<int> atom_depths_;
  InternIndex atom_index_;
  InternIndex polynomial_index_;
};

inline Size size_of(SymbolId symbol) { return {Size::Kind::Symbol, symbol}; }

/// The values that `size` may take under the current assumptions.
Interval range_of(Size size);

/// A polynomial as `sign * body + constant`, where `body` leads with a positive coefficient, so
/// that `n - 3` and `5 - n` share their facts.
struct Affine {
  Size body;
  std::int64_t sign = 1;
  std::int64_t constant = 0;
};
Affine affine_form(Size size);

}  // namespace tsensor
