#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "interpreter/syntax/tree.hpp"
#include "interpreter/values/classes.hpp"
#include "interpreter/values/containers.hpp"
#include "interpreter/values/iterator.hpp"
#include "interpreter/values/native.hpp"

/// What Python can do with any value. Natives are written against these. Each takes Unknown and
/// answers with as much as can be known.
namespace tsensor {

Value call(Interpreter& in, const Value& callee, Arguments arguments);
Value call(Interpreter& in, const Value& callee, Values positional);

Value get_attribute(Interpreter& in, const Value& object, Name name);
/// Empty where the attribute certainly does not exist.
std::optional<Value> find_attribute(Interpreter& in, const Value& object, Name name);
Truth has_attribute(Interpreter& in, const Value& object, Name name);
void set_attribute(Interpreter& in, const Value& object, Name name, Value value);
void delete_attribute(Interpreter& in, const Value& object, Name name);
/// Calls a special method such as `__str__`, if `object`'s class defines it in source.
std::optional<Value> call_special(Interpreter& in, const Value& object, Name name,
                                  Values arguments = {});

Value unary(Interpreter& in, Operator op, const Value& operand);
/// Arithmetic and comparisons, `in` and `is` included.
Value binary(Interpreter& in, Operator op, const Value& left, const Value& right);
/// `bool(value)`, as a condition to pass to `decide` or `Value::condition`.
Size truthiness(Interpreter& in, const Value& value);
/// `operator.index(value)`: integers, integer tensors of one element, `__index__`, Unknown.
Size to_index(Interpreter& in, const Value& value);
/// `value.item()` for a tensor, which fails unless it has one element; otherwise
/// `unwrapped(value)`.
Value to_scalar(Interpreter& in, const Value& value);

Value get_item(Interpreter& in, const Value& object, const Value& index);
void set_item(Interpreter& in, const Value& object, const Value& index, const Value& value);
void delete_item(Interpreter& in, const Value& object, const Value& index);
/// `len(value)`, an Int.
Value length(Interpreter& in, const Value& value);

Ref<Iterator> iterate(Interpreter& in, const Value& iterable);
/// A new list of the items, which is open if they are not all known or are past the static budget.
Ref<List> collect(Interpreter& in, const Value& iterable);

/// A Class, or Unknown.
Value type_of(Interpreter& in, const Value& value);
/// `list`, `Linear`: how a message calls the value's type.
std::string type_name(Interpreter& in, const Value& value);
/// `type` may be a tuple of classes.
Truth is_instance(Interpreter& in, const Value& value, const Value& type);
Truth is_subclass(Interpreter& in, const Value& derived, const Value& type);
/// A member of a modelled module, such as `builtins` or `collections`; Unknown if there is none.
Value model_member(Interpreter& in, std::string_view module, Name name);

/// Gives up what is known of the mutable objects that `value` reaches, a layer's members included.
void forget(Interpreter& in, const Value& value);
/// Hands `value` to code that is not followed, which may change it now and at any later time.
void escape(Interpreter& in, const Value& value);
/// Pays for `steps` of work, or for a container of that many elements or bytes. When a budget runs
/// out this is false in static mode, where the caller answers Unknown, and throws in dynamic mode.
bool afford(Interpreter& in, std::int64_t steps);
/// Whether anyone reads what the program prints; `print` does nothing otherwise.
bool wants_output(Interpreter& in);
void write_output(Interpreter& in, std::string_view text);

}  // namespace tsensor
