#include "interpreter/python/builtins/support.hpp"

#include <algorithm>

#include "interpreter/values/joiner.hpp"
#include "runtime/failure.hpp"

namespace tsensor::builtins {

void raise(std::string_view type, std::string message) {
  throw PythonError{type, std::move(message)};
}

void refuse(Interpreter& in, const Value& value, std::string_view wanted) {
  if (is_opaque(value)) throw CannotTell{};
  raise("TypeError", "expected " + std::string(wanted) + ", not " + type_name(in, value));
}

bool is_opaque(const Value& value) {
  const auto* instance = value.as<Instance>();
  return instance != nullptr ? instance->type->has_unknown_base || instance->payload.is_unknown()
                             : value.is_unknown();
}

void pay_for(Interpreter& in, Size size) {
  // A product that is not a number has overflowed.
  if (!afford(in, size.known().value_or(INT64_MAX / 64))) throw CannotTell{};
}

const Value* given(const Arguments& arguments, std::size_t index, std::string_view keyword) {
  const Value* value = arguments.find(index, keyword);
  return value != nullptr && !value->is_none() ? value : nullptr;
}

const std::string& text_of(Interpreter& in, const Value& value) {
  const auto* text = unwrapped(value).as<Str>();
  if (text != nullptr) return text->text;
  // An element of a string array is a string too.
  if (value.is(Value::Tag::Object) && value.object()->kind() == ObjectKind::Tensor)
    throw CannotTell{};
  refuse(in, value, "a string");
}

std::int64_t integer_of(Interpreter& in, const Value& value) {
  const std::optional<std::int64_t> number = to_index(in, value).known();
  if (!number) throw CannotTell{};
  return *number;
}

bool flag_of(Interpreter& in, const Value* value) {
  const Truth truth = value != nullptr ? decide(truthiness(in, *value)) : Truth::No;
  if (truth == Truth::Unknown) throw CannotTell{};
  return truth == Truth::Yes;
}

Value unmodelled(Interpreter& /*in*/, Arguments& /*arguments*/) { return Value::unknown(); }
Value unknown_text() { return Value::unknown(Value::Sort::Text); }
Value unknown_float() { return Value::unknown(Value::Sort::Float); }
Value bytes_value(std::string bytes) { return make<Str>(std::move(bytes), true); }

Value open_list(const Value& element) {
  const Ref<List> list = make<List>();
  list->rest = element;
  return list;
}

Value any_of(std::span<const Value> values, const Value& rest) {
  Values candidates(values.begin(), values.end());
  if (rest.is_bound()) candidates.push_back(rest);
  if (candidates.empty()) return Value::unknown();
  const bool is_single = std::ranges::all_of(
      candidates, [&](const Value& value) { return value.identical(candidates[0]); });
  return is_single && !rest.is_bound() ? candidates[0] : one_of(join_all(candidates));
}

Size holds(Interpreter& in, Operator op, const Value& left, const Value& right) {
  work::count(work::kVisit);
  return truthiness(in, tsensor::binary(in, op, left, right));
}

Size matches(Interpreter& in, const Value& left, const Value& right) {
  return left.identical(right) ? Size(1) : holds(in, Operator::Equal, left, right);
}

std::optional<Positions> positions_of(Interpreter& in, const Slice& slice, std::int64_t length) {
  const auto given_step = slice.step.is_none() ? 1 : to_index(in, slice.step).known();
  if (!given_step) return std::nullopt;
  if (*given_step == 0) raise("ValueError", "slice step cannot be zero");
  const std::int64_t step = std::max(*given_step, -INT64_MAX);
  const std::int64_t lowest = step < 0 ? -1 : 0;
  const std::int64_t highest = length + lowest;
  const auto bound = [&](const Value& value, bool is_low) -> std::optional<std::int64_t> {
    if (value.is_none()) return is_low ? lowest : highest;
    const std::optional<std::int64_t> index = to_index(in, value).known();
    if (!index) return std::nullopt;
    return std::clamp(*index < 0 ? *index + length : *index, lowest, highest);
  };
  const auto start = bound(slice.start, step > 0);
  const auto stop = bound(slice.stop, step < 0);
  if (!start || !stop) return std::nullopt;
  const std::int64_t distance = step > 0 ? *stop - *start : *start - *stop;
  return Positions{*start, *stop, step, distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0};
}

std::size_t checked_position(std::int64_t index, std::size_t length, std::string_view type) {
  const auto count = static_cast<std::int64_t>(length);
  if (index < -count || index >= count)
    raise("IndexError", std::string(type) + " index out of range");
  return index < 0 ? index + count : index;
}

}  // namespace tsensor::builtins
