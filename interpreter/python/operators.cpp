#include <algorithm>

#include "interpreter/paths/limits.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/builtins/builtin_types.hpp"
#include "interpreter/python/builtins/support.hpp"
#include "interpreter/python/object_model.hpp"
#include "interpreter/tensors/tensors.hpp"

namespace tsensor {
namespace {

struct MethodNames {
  Name plain, reflected, in_place;
};

/// For the operators from Add to GreaterEqual.
const MethodNames& special_methods_of(Operator op) {
  static const std::vector<MethodNames> table = [] {
    std::vector<MethodNames> rows(1);
    for (const std::string stem : {"add", "sub", "mul", "truediv", "floordiv", "mod", "pow",
                                   "matmul", "and", "or", "xor", "lshift", "rshift"})
      rows.push_back(
          {Name("__" + stem + "__"), Name("__r" + stem + "__"), Name("__i" + stem + "__")});
    constexpr std::string_view kComparisons[][2] = {{"__eq__", "__eq__"}, {"__ne__", "__ne__"},
                                                    {"__lt__", "__gt__"}, {"__le__", "__ge__"},
                                                    {"__gt__", "__lt__"}, {"__ge__", "__le__"}};
    for (const auto& names : kComparisons) rows.push_back({Name(names[0]), Name(names[1]), Name()});
    return rows;
  }();
  return table[static_cast<std::size_t>(op)];
}

bool is_equality(Operator op) { return op == Operator::Equal || op == Operator::NotEqual; }
bool is_any(const Value& value) { return value.is_unknown(Value::Sort::Any) || value.is_failed(); }

bool is_about_shape(const Value& value) {
  const auto* tuple = value.as<Tuple>();
  if (tuple == nullptr) return value.is_measured() || value.as<OpenShape>() != nullptr;
  return tuple->shape_of || (!tuple->items.empty() && tuple->items[0].is_measured());
}

Value negated_if(bool negates, Size condition) {
  return Value::condition(negates ? Size(1) - condition : condition);
}

/// `left is right`, as a condition.
Size is_same(Interpreter& in, const Value& left, const Value& right) {
  if (left.identical(right)) return 1;
  if (right.is_unknown() && !left.is_unknown()) return is_same(in, right, left);
  if (left.is_unknown()) {
    if (right.is_none()) return is_any(left) ? facet(in, left, "is None") : 0;
    return Size::unknown_flag();
  }
  if (left.tag() != right.tag()) return 0;
  if (left.is_integer()) return is_equal(left.size(), right.size());
  if (left.is(Value::Tag::DType))
    return left.dtype() == right.dtype() && left.dtype_library() == right.dtype_library() ? 1 : 0;
  if (const auto* text = left.as<Str>())
    return right.as<Str>() != nullptr && text->text == right.as<Str>()->text ? 1 : 0;
  // Joining two paths makes new tensors, and models return views where libraries return the same.
  const bool are_tensors =
      left.as<TensorObject>() != nullptr && right.as<TensorObject>() != nullptr;
  if (are_tensors && !in.activation->is_model &&
      is_equal(tensor_of(left)->shape, tensor_of(right)->shape).known() != 0)
    return Size::unknown_flag();
  return 0;
}

Size contains(Interpreter& in, const Value& item, const Value& container) {
  if (const auto answer = call_special(in, container, TSENSOR_NAME("__contains__"), {item}))
    return truthiness(in, *answer);
  const Value& plain = unwrapped(container);
  if (plain.is_unknown() || plain.as<TensorObject>() != nullptr || plain.as<OpenShape>() != nullptr)
    return Size::unknown_flag();
  // An iterator is consumed only as far as the item.
  if (plain.as<Iterator>() != nullptr && !plain.as<Iterator>()->predates_branch())
    return truthiness(in, call(in, model_member(in, "builtins", TSENSOR_NAME("_search_iterator")),
                               {plain, item}));
  if (const auto answer = builtins::binary(in, Operator::In, item, plain))
    return truthiness(in, *answer);
  return truthiness(
      in,
      builtins::binary(in, Operator::In, item, collect(in, container)).value_or(Value::unknown()));
}

std::optional<Value> by_methods(Interpreter& in, Operator op, const Value& left,
                                const Value& right) {
  const MethodNames& names = special_methods_of(op);
  const Class* left_type = defining_class(left);
  const Class* right_type = defining_class(right);
  const bool is_comparison = op >= Operator::Equal;
  // A subclass that has its own answer goes first.
  const bool starts_reflected =
      left_type != nullptr && right_type != nullptr && left_type != right_type &&
      right_type->derives_from(*left_type) &&
      (is_comparison || right_type->lookup(names.reflected) != left_type->lookup(names.reflected));
  for (const bool is_reflected : {starts_reflected, !starts_reflected}) {
    if (is_reflected && left_type == right_type && !is_comparison) break;
    const bool may_answer = left_type != nullptr ? left_type->has_unknown_base &&
                                                       left_type->lookup(names.plain) == nullptr
                                                 : is_any(left);
    if (!is_reflected && may_answer && right_type != nullptr && !right_type->is_model)
      return Value::unknown();
    const Value& self = is_reflected ? right : left;
    const Value& other = is_reflected ? left : right;
    auto result = call_special(in, self, is_reflected ? names.reflected : names.plain, {other});
    if (!result && op == Operator::NotEqual) {
      result = call_special(in, self, TSENSOR_NAME("__eq__"), {other});
      if (result && !result->is(Value::Tag::NotImplemented))
        return negated_if(true, truthiness(in, *result));
    }
    if (result && !result->is(Value::Tag::NotImplemented)) return result;
  }
  return std::nullopt;
}

Value compare_unknown(Interpreter& in, Operator op, const Value& unknown, const Value& other) {
  const bool negates = op == Operator::NotEqual;
  if (const auto* text = other.as<Str>()) {
    if (unknown.is_unknown(Value::Sort::Float)) return Value::boolean(negates);
    const Size equals = facet(in, unknown, "== '" + text->text);
    // An array of strings compares element by element.
    if (!is_any(unknown)) return negated_if(negates, equals);
    return with_truth(in, negated_if(negates, equals).size());
  }
  if (const auto number = other.known_integer())
    return with_truth(
        in, negated_if(negates, facet(in, unknown, fmt::format("== {}", *number))).size());
  return is_any(unknown) || is_any(other) ? Value::unknown() : Value::boolean(Truth::Unknown);
}

/// For a container that is joined with an Unknown, which then holds its items.
void lose_items(const Value& container) {
  if (const Values* items = builtins::items_of(container))
    for (const Value& item : *items) lose(item);
  if (const auto* dict = container.as<Dict>())
    for (const Dict::Entry& entry : dict->entries()) lose(entry.value);
}

Value unknown_binary(Interpreter& in, Operator op, const Value& left, const Value& right) {
  if (left.is_failed() || right.is_failed()) return Value::failed();
  if (op == Operator::Add || op == Operator::BitOr) lose_items(left), lose_items(right);
  if (is_equality(op))
    return left.is_unknown() ? compare_unknown(in, op, left, right)
                             : compare_unknown(in, op, right, left);
  const bool is_text = left.is_unknown(Value::Sort::Text) || left.as<Str>() != nullptr;
  if (is_text && (op == Operator::Modulo || (op == Operator::Add && !is_any(right))))
    return Value::unknown(Value::Sort::Text);
  // If the Unknown turns out to be an integer, so does this, and the two stay related.
  const bool has_integer = left.is(Value::Tag::Int) || right.is(Value::Tag::Int);
  const bool keeps_integers = op == Operator::Add || op == Operator::Subtract ||
                              op == Operator::Multiply || op == Operator::FloorDivide;
  if (has_integer && keeps_integers && (is_any(left) || is_any(right)) && !right.size().is(0)) {
    const Size size = number_binary(op, Value::integer(left.size()), Value::integer(right.size()))
                          .value_or(Value::unknown())
                          .size();
    if (size.kind() == Size::Kind::Polynomial) return Value::unknown_as(size);
  }
  return Value::unknown();
}

/// `[0] * n` and `"%d" % n` stay Python's own operations where `n` is a tensor.
std::optional<Value> sequence_with_tensor(Interpreter& in, Operator op, const Value& left,
                                          const Value& right) {
  if (op == Operator::Modulo && left.as<Str>() != nullptr)
    return builtins::binary(in, op, left, right);
  const bool tensor_is_left = tensor_of(left) != nullptr;
  const Value& sequence = tensor_is_left ? right : left;
  const Value& count = tensor_is_left ? left : right;
  const Tensor& tensor = *tensor_of(count);
  const bool is_sequence = sequence.as<List>() != nullptr || sequence.as<Tuple>() != nullptr ||
                           sequence.as<Str>() != nullptr;
  if (op != Operator::Multiply || !is_sequence || equal(tensor.shape.rank(), 0) == Truth::No ||
      is_float(tensor.dtype))
    return std::nullopt;
  if (!is_integer(tensor.dtype) || tensor.shape.is_open()) return Value::unknown();
  return builtins::binary(in, op, sequence, Value::integer(to_index(in, count)));
}

std::optional<Value> dtype_binary(Interpreter& in, Operator op, const Value& left,
                                  const Value& right) {
  if (!is_equality(op)) return Value::unknown();
  const Value& dtype = left.is(Value::Tag::DType) ? left : right;
  const Value& other = left.is(Value::Tag::DType) ? right : left;
  const bool negates = op == Operator::NotEqual;
  if (other.is(Value::Tag::DType)) {
    const bool is_one_torch =
        (dtype.dtype_library() == Library::Torch) != (other.dtype_library() == Library::Torch);
    return Value::boolean((dtype.dtype() == other.dtype() && !is_one_torch) != negates);
  }
  if (other.is_unknown()) return Value::boolean(Truth::Unknown);
  const Datum named = to_datum(in, other);
  const auto parsed =
      named.is(Datum::Kind::DType) ? std::optional(named.dtype) : parse_dtype(named.text);
  if (dtype.dtype_library() == Library::Torch || other.is_none()) return Value::boolean(negates);
  return parsed ? Value::boolean((*parsed == dtype.dtype()) != negates)
                : Value::boolean(Truth::Unknown);
}

bool is_opaque(const Value& value) {
  if (const auto* type = value.as<Class>()) return type->has_unknown_base;
  const auto* instance = value.as<Instance>();
  return instance != nullptr && (instance->type->has_unknown_base ||
                                 (instance->type->is_model && !instance->payload.is_bound()));
}

/// The operators of everything but instances' own methods. Empty if the types do not support it.
std::optional<Value> plain_binary(Interpreter& in, Operator op, const Value& left,
                                  const Value& right) {
  if (is_equality(op) && left.is_integer() && right.is_integer() &&
      in.activation->frame->module->is_tensor_library &&
      fits(left.size(), right.size()) == Truth::No)
    return Value::boolean(op == Operator::NotEqual);
  if (auto number = number_binary(op, left, right)) {
    if (number->is(Value::Tag::Int) && !number->size().is_number() && left.is_integer() &&
        right.is_integer() && left.size().is_number() && right.size().is_number())
      note_overflow(in, op, right.size().number());
    return number;
  }
  if (tensor_of(left) != nullptr || tensor_of(right) != nullptr) {
    if (auto sequence = sequence_with_tensor(in, op, left, right)) return sequence;
    return tensor_binary(in, op, left, right);
  }
  if (left.as<OpenShape>() != nullptr || right.as<OpenShape>() != nullptr)
    return open_shape_binary(op, left, right);
  if (left.is(Value::Tag::DType) || right.is(Value::Tag::DType))
    return dtype_binary(in, op, left, right);
  const bool has_unknown = left.is_unknown() || right.is_unknown();
  const bool has_list = left.as<List>() != nullptr || right.as<List>() != nullptr;
  if (has_unknown && !(has_list && op == Operator::Multiply))
    return unknown_binary(in, op, left, right);
  if (auto result = builtins::binary(in, op, left, right)) return result;
  return has_unknown ? std::optional(Value::unknown()) : std::nullopt;
}

Size are_equal_objects(Interpreter& in, const Value& left, const Value& right) {
  const auto* first = left.as<BoundMethod>();
  const auto* second = right.as<BoundMethod>();
  if (first != nullptr && second != nullptr)
    return first->self.identical(second->self) && first->function.identical(second->function) ? 1
                                                                                              : 0;
  const auto is_unsure = [](const Value& value) {
    return value.as<Instance>() != nullptr && value.as<Instance>()->type->has_unknown_base;
  };
  return is_unsure(left) || is_unsure(right) ? Size::unknown_flag() : is_same(in, left, right);
}

}  // namespace

Value binary(Interpreter& in, Operator op, const Value& left, const Value& right) {
  if (op >= Operator::Equal && (is_about_shape(left) || is_about_shape(right)))
    ++in.counts.shape_tests;
  if (op == Operator::Is || op == Operator::IsNot)
    return negated_if(op == Operator::IsNot, is_same(in, left, right));
  try {
    if (op == Operator::In || op == Operator::NotIn)
      return negated_if(op == Operator::NotIn, contains(in, left, right));
    if (defining_class(left) != nullptr || defining_class(right) != nullptr)
      if (auto result = by_methods(in, op, left, right)) return *result;
    if (auto result = plain_binary(in, op, unwrapped(left), unwrapped(right))) return *result;
  } catch (const CannotTell&) {
    return Value::unknown();
  }
  if (is_equality(op))
    return negated_if(op == Operator::NotEqual, are_equal_objects(in, left, right));
  const auto is_type = [](const Value& value) {
    return value.as<Class>() != nullptr || value.as<Function>() != nullptr;
  };
  if (op == Operator::BitOr && (is_type(left) || is_type(right)))
    return Value::tuple({left, right});
  if (op == Operator::BitOr || is_opaque(left) || is_opaque(right)) return Value::unknown();
  throw PythonError{"TypeError",
                    fmt::format("unsupported operand types for {}: '{}' and '{}'", spelling_of(op),
                                type_name(in, left), type_name(in, right))};
}

Value binary_in_place(Interpreter& in, Operator op, const Value& target, const Value& operand) {
  if (auto result = call_special(in, target, special_methods_of(op).in_place, {operand}))
    if (!result->is(Value::Tag::NotImplemented)) return *result;
  const Value& plain = unwrapped(target);
  if (plain.as<List>() != nullptr || plain.as<Dict>() != nullptr) {
    try {
      // NumPy's arrays take over `list += array`.
      const bool is_array =
          tensor_of(operand) != nullptr && tensor_of(operand)->library == Library::NumPy;
      if (is_array) return forget_container(plain), Value::unknown();
      if (builtins::update_in_place(in, op, plain, operand)) return target;
    } catch (const CannotTell&) {
      return forget_container(plain), target;
    }
  }
  Value result = binary(in, op, target, operand);
  const Tensor* tensor = tensor_of(target);
  if (tensor == nullptr || !dialect_of(tensor->library).is_mutable) return result;
  // A NumPy scalar is rebound, and anything of unknown rank may be one.
  if (tensor->library == Library::NumPy && equal(tensor->shape.rank(), 0) != Truth::No &&
      target.as<TensorObject>()->attributes.find(TSENSOR_NAME("_is_array")) == nullptr) {
    const Tensor* promoted = tensor_of(result);
    // An array without axes, which this might be, refuses a result of another shape or kind.
    if (promoted != nullptr && !tensor->has_data() &&
        (promoted->dtype != tensor->dtype || promoted->shape.listed() != tensor->shape.listed()))
      mark_undecided(in);
    if (!tensor->shape.is_open()) return result;
    forget(in, target);
    if (promoted == nullptr || promoted->dtype == tensor->dtype) return result;
    return tensor_value({.shape = promoted->shape, .exact_strides = false});
  }
  write_into(in, target, result);
  return target;
}

Value unary(Interpreter& in, Operator op, const Value& operand) {
  if (op == Operator::Not) return negated_if(true, truthiness(in, operand));
  const Name method = op == Operator::Negate ? TSENSOR_NAME("__neg__")
                      : op == Operator::Plus ? TSENSOR_NAME("__pos__")
                                             : TSENSOR_NAME("__invert__");
  if (auto result = call_special(in, operand, method)) return *result;
  if (auto number = number_unary(op, unwrapped(operand))) return *number;
  if (tensor_of(operand) != nullptr) return tensor_unary(in, op, operand);
  if (operand.is_unknown() || is_opaque(operand) || operand.as<OpenShape>() != nullptr)
    return Value::unknown();
  throw PythonError{"TypeError", fmt::format("bad operand type for unary {}: '{}'", spelling_of(op),
                                             type_name(in, operand))};
}

Size truthiness(Interpreter& in, const Value& value) {
  switch (value.tag()) {
    case Value::Tag::Bool:
      return value.size();
    case Value::Tag::Int:
      in.counts.shape_tests += value.is_measured() ? 1 : 0;
      return Size(1) - is_equal(value.size(), 0);
    case Value::Tag::Float:
      return value.real() != 0 ? 1 : 0;
    case Value::Tag::None:
      return 0;
    case Value::Tag::Unknown:
      return facet(in, value, "bool");
    default:
      break;
  }
  if (const Tensor* tensor = tensor_of(value))
    return truthiness(in, tensor_scalar(in, *tensor, true));
  if (const auto* number = value.as<Complex>()) return number->number != 0.0 ? 1 : 0;
  if (const auto* open = value.as<OpenShape>()) return Size(1) - is_equal(open->shape.rank(), 0);
  if (const Class* type = defining_class(value)) {
    for (const Name name : {TSENSOR_NAME("__bool__"), TSENSOR_NAME("__len__")})
      if (const auto answer = call_special(in, value, name)) return truthiness(in, *answer);
    if (const Value& plain = unwrapped(value); !plain.identical(value))
      return truthiness(in, plain);
    return type->has_unknown_base ? Size::unknown_flag() : 1;
  }
  const std::optional<Size> length = builtins::length(value);
  return length ? Size(1) - is_equal(*length, 0) : 1;
}

Size to_index(Interpreter& in, const Value& value) {
  const Value& plain = unwrapped(value);
  if (plain.is_integer() || is_any(plain)) return plain.size();
  if (const auto index = call_special(in, value, TSENSOR_NAME("__index__")))
    return to_index(in, *index);
  if (const Tensor* tensor = tensor_of(plain); tensor != nullptr && !is_float(tensor->dtype))
    return to_index(in, tensor_scalar(in, *tensor, false));
  if (is_opaque(value)) return Size::unknown_integer();
  throw PythonError{"TypeError", fmt::format("'{}' object cannot be interpreted as an integer",
                                             type_name(in, value))};
}

Value to_scalar(Interpreter& in, const Value& value) {
  const Tensor* tensor = tensor_of(value);
  return tensor != nullptr ? tensor_scalar(in, *tensor, false) : unwrapped(value);
}

}  // namespace tsensor
