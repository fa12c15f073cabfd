#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "interpreter/values/value.hpp"

/// One of several values. It is an Unknown that remembers what it may be, so code that takes it for
/// any other Unknown is still right.
namespace tsensor {

struct Alternative {
  /// The conditions of a value's alternatives exclude each other, and one of them holds.
  Size condition;
  Value value;
};
using Alternatives = std::vector<Alternative>;

/// Past this many, the value is a plain Unknown and the objects are lost.
inline constexpr std::size_t kMostAlternatives = 64;

/// All that a value with alternatives had when it was made.
const Alternatives& every_alternative(const Value& value);
/// What `value` may be on the current path; for a plain value, itself.
Alternatives alternatives_of(const Value& value);
Value narrowed_unknown(Value value);
/// What a read of `value` gives: the one alternative that the current path leaves, a new Unknown
/// for a shifting one, or else `value`.
[[gnu::always_inline]] inline Value narrowed(Value value) {
  return value.is_unknown() ? narrowed_unknown(std::move(value)) : std::move(value);
}
/// The value that has these alternatives, none of which has any of its own.
Value choice_of(Alternatives alternatives);
/// Replaces the conditions with ones that nothing else depends on.
void free_conditions(Alternatives& alternatives);
/// Whether it matters which object this is, since it can be changed or called.
bool is_reference(const Value& value);
/// Notes that the program may now reach `value` through a plain Unknown.
void lose(const Value& value);

}  // namespace tsensor
