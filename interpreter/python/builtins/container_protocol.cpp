// Operators and subscripts on the builtin containers.
#include <algorithm>

#include "interpreter/interpreter.hpp"
#include "interpreter/python/builtins/support.hpp"

namespace tsensor::builtins {
namespace {

/// Containers may hold themselves.
constexpr int kMaxComparisonDepth = 500;
thread_local int comparison_depth = 0;

Size as_condition(Truth truth) { return Value::boolean(truth).size(); }
Size negated(Size condition) { return Size(1) - condition; }

Dict* as_mapping(const Value& value) {
  auto* dict = value.as<Dict>();
  return dict != nullptr && dict->flavor() == Dict::Flavor::Dict ? dict : nullptr;
}

Dict* as_set(const Value& value) {
  return as_mapping(value) == nullptr ? value.as<Dict>() : nullptr;
}

bool is_same_kind(const Value& left, const Value& right) {
  if (!left.is(Value::Tag::Object) || !right.is(Value::Tag::Object)) return false;
  if (left.object()->kind() != right.object()->kind()) return false;
  if (const auto* text = left.as<Str>()) return text->is_bytes == right.as<Str>()->is_bytes;
  return (as_set(left) == nullptr) == (as_set(right) == nullptr);
}

Size all_match(Interpreter& in, const Values& left, const Values& right) {
  if (!work::afford(std::min(std::ssize(left), std::ssize(right)))) return Size::unknown_flag();
  Size all = 1;
  for (std::size_t i = 0; i < std::min(left.size(), right.size()) && !all.is(0); ++i)
    all = all * matches(in, Value(left[i]), Value(right[i]));
  return all;
}

Size sequences_equal(Interpreter& in, const Value& left, const Value& right) {
  const Values& first = *items_of(left);
  const Values& second = *items_of(right);
  if (first.size() != second.size() && !is_open_list(first.size() < second.size() ? left : right))
    return 0;
  const bool is_open = is_open_list(left) || is_open_list(right);
  return all_match(in, first, second) * (is_open ? Size::unknown_flag() : 1);
}

Size dicts_equal(Interpreter& in, const Dict& left, const Dict& right) {
  if (left.is_open() || right.is_open()) return Size::unknown_flag();
  if (left.entries().size() != right.entries().size()) return 0;
  if (const Truth has_keys = is_subset(left, right); has_keys != Truth::Yes)
    return as_condition(has_keys);
  Values mine;
  Values theirs;
  for (const Dict::Entry& entry : left.entries()) {
    mine.push_back(entry.value);
    theirs.push_back(*right.find(entry.key));
  }
  return all_match(in, mine, theirs);
}

Size ranges_equal(const Range& left, const Range& right) {
  const Size length = left.length();
  return is_equal(length, right.length()) *
         max(is_less(length, 1), is_equal(left.start, right.start)) *
         max(is_less(length, 2), is_equal(left.step, right.step));
}

/// TensorFlow's shapes equal lists too.
bool is_shape_against_list(const Value& left, const Value& right) {
  const auto* shape = left.as<Tuple>();
  return shape != nullptr && shape->shape_of == Library::TensorFlow && right.as<List>() != nullptr;
}

Size are_equal(Interpreter& in, const Value& left, const Value& right) {
  if (left.identical(right)) return 1;
  if (is_opaque(left) || is_opaque(right)) return Size::unknown_flag();
  if (is_shape_against_list(left, right) || is_shape_against_list(right, left))
    return sequences_equal(in, left, right);
  if (!is_same_kind(left, right)) return 0;
  if (const auto* text = left.as<Str>()) {
    work::count(std::ssize(text->text) / work::kTextBytesPerUnit / 8);
    return text->text == right.as<Str>()->text ? 1 : 0;
  }
  if (items_of(left) != nullptr) return sequences_equal(in, left, right);
  if (const auto* dict = left.as<Dict>()) return dicts_equal(in, *dict, *right.as<Dict>());
  if (const auto* range = left.as<Range>()) return ranges_equal(*range, *right.as<Range>());
  if (const auto* slice = left.as<Slice>()) {
    const Slice& other = *right.as<Slice>();
    return all_match(in, {slice->start, slice->stop, slice->step},
                     {other.start, other.stop, other.step});
  }
  return 0;
}

/// `left < right`, or `<=` if `or_equal`.
std::optional<Size> precedes(Interpreter& in, const Value& left, const Value& right,
                             bool or_equal) {
  if (is_opaque(left) || is_opaque(right)) return Size::unknown_flag();
  if (!is_same_kind(left, right)) return std::nullopt;
  if (const auto* text = left.as<Str>())
    return text->text.compare(right.as<Str>()->text) < (or_equal ? 1 : 0) ? 1 : 0;
  if (const Dict* set = as_set(left))
    return as_condition(is_subset(*set, *as_set(right))) *
           (or_equal ? 1 : as_condition(!is_subset(*as_set(right), *set)));
  if (items_of(left) == nullptr) return std::nullopt;
  if (!work::afford(std::ssize(*items_of(left)) + std::ssize(*items_of(right))))
    return Size::unknown_flag();
  const Values first = *items_of(left);
  const Values second = *items_of(right);
  for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
    const Truth same = decide(matches(in, first[i], second[i]));
    if (same == Truth::Unknown) return Size::unknown_flag();
    if (same == Truth::No) return holds(in, Operator::Less, first[i], second[i]);
  }
  if (is_open_list(left) || is_open_list(right)) return Size::unknown_flag();
  return first.size() < second.size() + (or_equal ? 1 : 0) ? 1 : 0;
}

Size range_contains(const Range& range, const Value& item) {
  if (!item.is_integer()) return Size::unknown_flag();
  const Size offset = item.size() - range.start;
  const Size position = floor_div(offset, range.step);
  return is_equal(floor_mod(offset, range.step), 0) * negated(is_less(position, 0)) *
         is_less(position, range.length());
}

std::optional<Size> membership(Interpreter& in, const Value& container, const Value& item) {
  if (const auto* dict = container.as<Dict>()) return as_condition(has_key(*dict, item));
  if (const auto* range = container.as<Range>())
    return range_contains(*range, tensor_of(item) != nullptr ? to_scalar(in, item) : item);
  if (const auto* text = container.as<Str>()) {
    if (const auto* part = unwrapped(item).as<Str>()) {
      if (!can_search(text->text, part->text)) return Size::unknown_flag();
      return text->text.find(part->text) != std::string::npos ? 1 : 0;
    }
    const bool may_fit = is_opaque(item) || text->is_bytes || tensor_of(item) != nullptr;
    return may_fit ? std::optional(Size::unknown_flag()) : std::nullopt;
  }
  const Values* items = items_of(container);
  if (items == nullptr) return std::nullopt;
  Size absent = is_open_list(container) ? Size::unknown_flag() : 1;
  // Each undecided comparison doubles the condition's terms.
  constexpr int kMaxUndecided = 3;
  int undecided = 0;
  for (std::size_t i = 0; i < items->size(); ++i) {
    if (!work::afford(1)) return Size::unknown_flag();
    const Size found = matches(in, Value((*items)[i]), item);
    const Truth truth = decide(found);
    if (truth == Truth::Yes) return 1;
    if (truth == Truth::Unknown)
      absent = ++undecided > kMaxUndecided ? Size::unknown_flag() : absent * negated(found);
  }
  return negated(absent);
}

std::optional<Size> compare(Interpreter& in, Operator op, const Value& left, const Value& right) {
  const Scoped depth(comparison_depth, comparison_depth + 1);
  if (comparison_depth > kMaxComparisonDepth)
    raise("RecursionError", "maximum recursion depth exceeded in comparison");
  // Lists may share their parts, so each nested comparison costs a whole step.
  constexpr std::int64_t kStep = 16;
  if (comparison_depth > 2 && !afford(in, kStep)) return Size::unknown_flag();
  switch (op) {
    case Operator::Equal:
      return are_equal(in, left, right);
    case Operator::NotEqual:
      return negated(are_equal(in, left, right));
    case Operator::Less:
    case Operator::LessEqual:
      return precedes(in, left, right, op == Operator::LessEqual);
    case Operator::Greater:
    case Operator::GreaterEqual:
      return precedes(in, right, left, op == Operator::GreaterEqual);
    case Operator::In:
    case Operator::NotIn: {
      const std::optional<Size> found = membership(in, right, left);
      return found && op == Operator::NotIn ? negated(*found) : found;
    }
    default:
      return std::nullopt;
  }
}

/// Small containers are paid for by the statement that makes them.
bool can_hold(Interpreter& in, Size size) {
  constexpr std::int64_t kFreeSize = 256;
  const std::int64_t count = size.known().value_or(INT64_MAX / 64);
  return count <= kFreeSize || afford(in, count);
}

std::optional<Value> concatenate(Interpreter& in, const Value& left, const Value& right) {
  if (is_opaque(left) || is_opaque(right)) {
    const auto* text = (is_opaque(left) ? right : left).as<Str>();
    return text != nullptr && !text->is_bytes ? unknown_text() : Value::unknown();
  }
  if (!is_same_kind(left, right) && !is_shape_against_list(left, right) &&
      !is_shape_against_list(right, left))
    return std::nullopt;
  if (const auto* text = left.as<Str>()) {
    const std::string& more = right.as<Str>()->text;
    if (!can_hold(in, std::ssize(text->text) + std::ssize(more))) return Value::unknown();
    return make<Str>(text->text + more, text->is_bytes);
  }
  if (items_of(left) == nullptr) return std::nullopt;
  const Values& more = *items_of(right);
  if (!can_hold(in, std::ssize(*items_of(left)) + std::ssize(more)))
    return lose(left), lose(right), Value::unknown();
  if (left.as<List>() != nullptr && right.as<List>() != nullptr) {
    Value joined = left.object()->snapshot();
    extend(*joined.as<List>(), *right.as<List>());
    return joined;
  }
  if (is_open_list(left) || is_open_list(right)) return Value::unknown();
  Values items = *items_of(left);
  items.insert(items.end(), more.begin(), more.end());
  const Ref<Tuple> joined = make<Tuple>(std::move(items));
  for (const Value* side : {&right, &left})
    if (const auto* tuple = side->as<Tuple>(); tuple != nullptr && tuple->shape_of)
      joined->shape_of = tuple->shape_of;
  return joined;
}

std::optional<Value> multiply(Interpreter& in, const Value& sequence, const Value& times) {
  // An Unknown may be an array, and then the product is one too.
  if (is_opaque(times) && sequence.as<Str>() == nullptr) return Value::unknown();
  const auto* counter = times.as<Instance>();
  const bool has_index =
      counter != nullptr && counter->type->lookup(TSENSOR_NAME("__index__")) != nullptr;
  if (!unwrapped(times).is_integer() && !is_opaque(times) && !has_index) return std::nullopt;
  const Size count = to_index(in, times);
  if (items_of(sequence) != nullptr) return repeat(in, sequence, count);
  const auto* text = sequence.as<Str>();
  if (text == nullptr) return std::nullopt;
  const std::optional<std::int64_t> number = text->text.empty() ? 0 : count.known();
  if (!number || !can_hold(in, count * std::ssize(text->text)))
    return text->is_bytes ? Value::unknown() : unknown_text();
  std::string repeated;
  for (std::int64_t i = 0; i < *number; ++i) repeated += text->text;
  return make<Str>(std::move(repeated), text->is_bytes);
}

bool is_set_operator(Operator op) {
  return op == Operator::BitOr || op == Operator::BitAnd || op == Operator::BitXor ||
         op == Operator::Subtract;
}

}  // namespace

std::optional<Value> binary(Interpreter& in, Operator op, const Value& left, const Value& right) {
  if (op >= Operator::Equal) {
    const std::optional<Size> condition = compare(in, op, left, right);
    return condition ? std::optional(Value::condition(*condition)) : std::nullopt;
  }
  if (op == Operator::Add) return concatenate(in, left, right);
  if (op == Operator::Multiply)
    return items_of(left) != nullptr || left.as<Str>() != nullptr ? multiply(in, left, right)
                                                                  : multiply(in, right, left);
  if (op == Operator::Modulo && left.as<Str>() != nullptr)
    return percent_format(in, *left.as<Str>(), right);
  if (is_opaque(left) || is_opaque(right)) return Value::unknown();
  if (left.as<Dict>() == nullptr || !is_same_kind(left, right) || !is_set_operator(op))
    return std::nullopt;
  Value result = copy_of(*left.as<Dict>());
  if (as_set(left) != nullptr)
    update_set(op, *as_set(result), *as_set(right));
  else if (!update_in_place(in, op, result, right))
    return std::nullopt;
  return result;
}

bool update_in_place(Interpreter& in, Operator op, const Value& target, const Value& operand) {
  if (auto* list = target.as<List>(); list && (op == Operator::Add || op == Operator::Multiply)) {
    const Value result = op == Operator::Add ? Value(collect(in, operand))
                                             : repeat(in, target, to_index(in, operand));
    list->will_write();
    if (op == Operator::Add)
      extend_within_budget(in, *list, *result.as<List>());
    else
      list->swap_state(*result.object());
    return true;
  }
  if (Dict* dict = as_mapping(target); dict != nullptr && op == Operator::BitOr) {
    update_dict(in, *dict, operand);
    return true;
  }
  Dict* set = as_set(target);
  if (set == nullptr || set->flavor() != Dict::Flavor::Set || !is_set_operator(op)) return false;
  if (const Dict* other = as_set(unwrapped(operand)))
    update_set(op, *set, *other);
  else if (is_opaque(operand))
    set->reset(true);
  else
    return false;
  return true;
}

std::optional<Value> get_item(Interpreter& in, const Value& object, const Value& index) {
  if (items_of(object) != nullptr) return sequence_item(in, object, index);
  if (const Dict* dict = as_mapping(object)) return dict_item(in, *dict, index);
  if (const auto* text = object.as<Str>()) return text_item(in, *text, index);
  if (const auto* range = object.as<Range>()) return range_item(in, *range, index);
  return std::nullopt;
}

bool set_item(Interpreter& in, const Value& object, const Value& index, const Value& value) {
  if (auto* list = object.as<List>()) {
    set_list_item(in, *list, index, value);
    return true;
  }
  Dict* dict = as_mapping(object);
  if (dict == nullptr) return false;
  require_hashable(in, index);
  dict->set(index, value);
  return true;
}

bool delete_item(Interpreter& in, const Value& object, const Value& index) {
  if (auto* list = object.as<List>())
    delete_list_item(in, *list, index);
  else if (Dict* dict = as_mapping(object))
    delete_key(in, *dict, index);
  else
    return false;
  return true;
}

std::optional<Size> length(const Value& object) {
  if (const Values* items = items_of(object))
    return is_open_list(object) ? Size::unknown() + std::ssize(*items) : std::ssize(*items);
  if (const auto* dict = object.as<Dict>())
    return dict->is_open() ? Size::unknown() : std::ssize(dict->entries());
  if (const auto* text = object.as<Str>()) return length_of(*text);
  if (const auto* range = object.as<Range>()) return range->length();
  return std::nullopt;
}

std::optional<Value> data_attribute(const Value& object, Name name) {
  const auto pick = [&](const Value& start, const Value& stop, const Value& step) {
    if (name == "start" || name == "stop") return std::optional(name == "start" ? start : stop);
    return name == "step" ? std::optional(step) : std::nullopt;
  };
  if (const auto* slice = object.as<Slice>()) return pick(slice->start, slice->stop, slice->step);
  if (const auto* range = object.as<Range>())
    return pick(Value::integer(range->start), Value::integer(range->stop),
                Value::integer(range->step));
  if (const auto* tuple = object.as<Tuple>()) {
    const bool has_rank = tuple->shape_of == Library::TensorFlow;
    if (has_rank && (name == "rank" || name == "ndims"))
      return Value::integer(std::ssize(tuple->items));
  }
  if (object.is_integer()) {
    if (name == "real" || name == "numerator") return Value::integer(object.size());
    if (name == "imag" || name == "denominator") return Value::integer(name == "imag" ? 0 : 1);
  }
  if (name != "real" && name != "imag") return std::nullopt;
  if (object.is(Value::Tag::Float)) return name == "real" ? object : Value::real(0);
  if (const auto* complex = object.as<Complex>())
    return Value::real(name == "real" ? complex->number.real() : complex->number.imag());
  return std::nullopt;
}

}  // namespace tsensor::builtins
