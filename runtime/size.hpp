#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tsensor {

enum class Truth : std::uint8_t { No, Yes, Unknown };

constexpr Truth truth_of(bool value) { return value ? Truth::Yes : Truth::No; }
constexpr Truth operator!(Truth value) {
  return value == Truth::Unknown ? value : truth_of(value == Truth::No);
}

/// Names the expression that chose a size. The runtime only carries it; 0 means none.
using OriginId = std::uint32_t;

/// An integer that may be partly known: a number, or a polynomial over symbols.
///
/// An unknown size is a fresh anonymous symbol, so it equals its own copies and nothing else.
/// Symbols belong to the thread's current `Symbols`. Arithmetic that overflows gives unknown.
class Size {
 public:
  enum class Kind : std::uint8_t { Number, Symbol, Polynomial };

  constexpr Size() = default;
  constexpr Size(std::int64_t number) : payload_(number) {}
  constexpr Size(Kind kind, std::int64_t payload, OriginId origin = 0)
      : payload_(payload),
        head_(std::uint64_t{origin} << kOriginShift | static_cast<std::uint8_t>(kind)) {}

  /// A fresh symbol that is at least 0.
  static Size unknown();
  /// A fresh symbol of either sign.
  static Size unknown_integer();
  /// A fresh symbol that is 0 or 1.
  static Size unknown_flag();
  /// A fresh symbol from an annotation: at least 1, and independent of the other declared ones.
  static Size declared(std::string_view name);

  bool is_number() const { return kind() == Kind::Number; }
  /// Requires `is_number()`.
  std::int64_t number() const { return payload_; }
  /// Whether this is certainly `number`.
  bool is(std::int64_t number) const { return known() == number; }
  /// The number that this is under the current assumptions, if any.
  std::optional<std::int64_t> known() const {
    const Size size = resolved();
    return size.is_number() ? std::optional(size.payload_) : std::nullopt;
  }
  /// This size with the current assumptions put in.
  Size resolved() const { return is_number() ? *this : resolve_symbols(); }
  /// Structural identity. Use `equal` to ask about values.
  bool identical(Size other) const { return kind() == other.kind() && payload_ == other.payload_; }

  Kind kind() const { return static_cast<Kind>(static_cast<std::uint8_t>(head_)); }
  std::int64_t payload() const { return payload_; }
  OriginId origin() const { return static_cast<OriginId>(head_ >> kOriginShift); }
  Size with_origin(OriginId origin) const { return {kind(), payload_, origin}; }

  /// Whether this is a number or is made of declared symbols alone, so that it has a spelling.
  bool is_spelled() const;
  /// `12`, `B*T`, or `?` where there is no spelling.
  std::string to_string() const;

 private:
  static constexpr unsigned kOriginShift = 32;

  Size resolve_symbols() const;

  std::int64_t payload_ = 0;
  /// The origin and the kind. Reading a word that was written in parts would stall the processor.
  std::uint64_t head_ = 0;
};

Size operator+(Size left, Size right);
Size operator-(Size left, Size right);
Size operator*(Size left, Size right);
inline Size operator-(Size size) { return Size(0) - size; }
/// Python's `//` and `%`. A zero divisor gives unknown.
Size floor_div(Size left, Size right);
Size floor_mod(Size left, Size right);
inline Size ceil_div(Size left, Size right) { return floor_div(left + right - 1, right); }
Size min(Size left, Size right);
Size max(Size left, Size right);
/// What two paths have in common: the size itself, or a fresh symbol.
Size join(Size left, Size right);

/// Conditions are sizes that are 1 or 0, so they can be stored, negated (`1 - c`), combined
/// (`a * b`) and decided later, when more has been assumed.
Size is_equal(Size left, Size right);
Size is_less(Size left, Size right);
Truth decide_symbols(Size condition);
/// Whether `condition` is other than 0.
inline Truth decide(Size condition) {
  return condition.is_number() ? truth_of(condition.number() != 0) : decide_symbols(condition);
}
/// Records that `condition` is, or is not, other than 0 on the current path.
void assume(Size condition, bool holds);

Truth equal(Size left, Size right);
Truth less(Size left, Size right);
inline Truth less_equal(Size left, Size right) { return !less(right, left); }
/// As `equal`, for a requirement: declared sizes must fit for all their values, so `T` against `D`
/// is No. A name against a number, or a need to divide, stays Unknown.
Truth fits(Size left, Size right);
void assume_equal(Size left, Size right);

}  // namespace tsensor
