#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "interpreter/python/builtins/builtin_types.hpp"

/// What the files of this folder share. A native may throw CannotTell, which makes it Unknown.
namespace tsensor::builtins {

// support.cpp

[[noreturn]] void raise(std::string_view type, std::string message);
/// Raises TypeError, unless too little is known of `value` to be sure.
[[noreturn]] void refuse(Interpreter& in, const Value& value, std::string_view wanted);
/// Unknown, or an instance of a class with an unknown base.
bool is_opaque(const Value& value);
/// Pays for a container of `size` elements or bytes, or throws CannotTell.
void pay_for(Interpreter& in, Size size);

/// The first argument of a method, which `list.append(3, 4)` may have given another type.
template <typename T>
T& receiver(Interpreter& in, const Arguments& arguments) {
  T* self = unwrapped(arguments[0]).as<T>();
  if (self == nullptr) refuse(in, arguments[0], "the method's own type");
  return *self;
}
/// An argument that is present and not None.
const Value* given(const Arguments& arguments, std::size_t index, std::string_view keyword = {});
inline const Value* keyword(const Arguments& arguments, std::string_view name) {
  return given(arguments, SIZE_MAX, name);
}
/// These three throw CannotTell for what is not known.
const std::string& text_of(Interpreter& in, const Value& value);
std::int64_t integer_of(Interpreter& in, const Value& value);
bool flag_of(Interpreter& in, const Value* value);

/// A method that exists, and whose result is not modelled.
Value unmodelled(Interpreter& in, Arguments& arguments);
Value unknown_text();
Value unknown_float();
Value bytes_value(std::string bytes);
Value open_list(const Value& element);
/// One of `values`, and nobody knows which.
Value any_of(std::span<const Value> values, const Value& rest = {});
/// `left op right`, as a condition.
Size holds(Interpreter& in, Operator op, const Value& left, const Value& right);
/// Equality as containers see it: an object equals itself.
Size matches(Interpreter& in, const Value& left, const Value& right);

/// The positions that a slice selects.
struct Positions {
  std::int64_t start, stop, step, count;
  std::int64_t operator[](std::int64_t i) const { return start + i * step; }
};
/// Empty if a bound is not known.
std::optional<Positions> positions_of(Interpreter& in, const Slice& slice, std::int64_t length);
/// Counts a negative index from the end, and raises IndexError outside the sequence.
std::size_t checked_position(std::int64_t index, std::size_t length, std::string_view type);

// sequences.cpp

Value sequence_item(Interpreter& in, const Value& sequence, const Value& index);
Value range_item(Interpreter& in, const Range& range, const Value& index);
void set_list_item(Interpreter& in, List& list, const Value& index, const Value& value);
void delete_list_item(Interpreter& in, List& list, const Value& index);
void extend(List& list, const List& more);
/// As `extend`, but leaves the list open where the budget cannot pay for the elements.
void extend_within_budget(Interpreter& in, List& list, const List& more);
/// `sequence * count` for a tuple or a list.
Value repeat(Interpreter& in, const Value& sequence, Size count);
void sort_list(Interpreter& in, List& list, const Arguments& options);
/// The listed items of a tuple or a list; null for anything else.
const Values* items_of(const Value& value);
bool is_open_list(const Value& value);

// mappings.cpp

/// Raises TypeError for a list, dict or set.
void require_hashable(Interpreter& in, const Value& key);
Truth has_key(const Dict& dict, const Value& key);
Value dict_item(Interpreter& in, const Dict& dict, const Value& key);
void delete_key(Interpreter& in, Dict& dict, const Value& key);
/// `dict.update(source)`.
void update_dict(Interpreter& in, Dict& dict, const Value& source);
/// `target op= other` for `| & - ^` on sets.
void update_set(Operator op, Dict& target, const Dict& other);
Truth is_subset(const Dict& left, const Dict& right);
/// An open one, if the entries cannot be afforded.
Value copy_of(const Dict& dict);
/// The keys in the order that iteration gives them.
Ref<List> keys_of(const Dict& dict);

// text.cpp

/// The code points of a string, or the single bytes of a bytes object.
std::vector<std::string_view> characters_of(const Str& text);
std::int64_t count_characters(std::string_view utf8);
std::int64_t length_of(const Str& text);
/// Pays for looking for `part` in `text`, which at worst compares it at every position.
bool can_search(std::string_view text, std::string_view part);
Value text_item(Interpreter& in, const Str& text, const Value& index);

// rendering.cpp

/// `repr(number)`.
std::string real_repr(double number);

// formatting.cpp

/// `pattern % values`.
Value percent_format(Interpreter& in, const Str& pattern, const Value& values);

// numbers.cpp

/// `value` as a real number; empty if it is one that is not known.
std::optional<double> real_of(Interpreter& in, const Value& value);
/// The integer that equals a whole `number`.
Value whole_number(double number);

}  // namespace tsensor::builtins
