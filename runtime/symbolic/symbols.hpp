#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <memory_resource>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/size.hpp"
#include "runtime/symbolic/assumptions.hpp"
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

/// The symbols and assumptions of one evaluation. It is the thread's current one while it lives.
class Symbols {
 public:
  Symbols();
  Symbols(const Symbols&) = delete;
  Symbols& operator=(const Symbols&) = delete;
  ~Symbols();

  static Symbols& current() { return *current_; }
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

  const Fact* fact_about(Size subject) const { return assumptions.find(subject); }
  void record(const Fact& fact) { assumptions.record(fact); }

  /// What a polynomial or an atom came to when it was last asked about. Nested atoms would
  /// otherwise be worked out many times over for each question.
  struct Conclusions {
    /// The versions of the assumptions that they hold under.
    std::uint64_t resolved_under = UINT64_MAX;
    std::uint64_t range_under = UINT64_MAX;
    Size resolved;
    Interval range;
  };
  /// Null for a plain symbol. The next call may give the same place to another size.
  Conclusions* conclusions_about(Size size);

  Assumptions assumptions;

 private:
  static Size symbol(SymbolClass kind, std::int64_t number) {
    return {Size::Kind::Symbol, number * 8 + static_cast<std::int64_t>(kind)};
  }

  static inline thread_local constinit Symbols* current_ = nullptr;
  Symbols* outer_;
  std::int64_t serial_ = 0;
  std::vector<std::string> names_;
  std::map<SymbolId, std::string> labels_;
  std::deque<Atom> atoms_;
  std::pmr::monotonic_buffer_resource terms_;
  std::vector<Terms> polynomials_;
  /// How deeply each atom nests others.
  std::vector<int> atom_depths_;
  /// A size has one place here, which it takes over from any other.
  std::vector<std::pair<Size, Conclusions>> conclusions_;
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
/// The same for a symbol with a sign and a constant, such as a condition's opposite. Those are most
/// of the polynomials, and need no table.
std::optional<Affine> shifted_symbol(Size size);

}  // namespace tsensor
