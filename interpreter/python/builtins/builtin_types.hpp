#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "interpreter/python/protocol.hpp"

/// How strings, tuples, lists, dicts, sets and ranges take part in the protocol. The evaluator has
/// already dealt with numbers, tensors, instances and a wholly Unknown receiver; the other operand,
/// an index or an element may still be any of those. An empty result means that the operands'
/// types do not support the operation.
namespace tsensor::builtins {

/// `+ * % | & - ^`, the comparisons and `in`. Either side may be the container.
std::optional<Value> binary(Interpreter& in, Operator op, const Value& left, const Value& right);
/// `+=`, `|=` and the like on a list, dict or set. False if `target` does not change in place.
bool update_in_place(Interpreter& in, Operator op, const Value& target, const Value& operand);

std::optional<Value> get_item(Interpreter& in, const Value& object, const Value& index);
bool set_item(Interpreter& in, const Value& object, const Value& index, const Value& value);
bool delete_item(Interpreter& in, const Value& object, const Value& index);
std::optional<Size> length(const Value& object);
/// Null if `object` is not one of these types.
Ref<Iterator> iterate(Interpreter& in, const Value& object);
/// Attributes that are data rather than methods: `z.real`, `r.start`, `s.stop`.
std::optional<Value> data_attribute(const Value& object, Name name);

/// Text for any value. What is not known is shown as `?`, and makes the text inexact.
struct Rendered {
  std::string text;
  bool is_exact = true;
};
Rendered to_str(Interpreter& in, const Value& value);
Rendered to_repr(Interpreter& in, const Value& value);
/// `format(value, spec)`.
Rendered format_value(Interpreter& in, const Value& value, std::string_view spec);
/// A string, or Unknown text if it is inexact and nobody reads the program's output.
Value text_value(Interpreter& in, Rendered rendered);

}  // namespace tsensor::builtins
