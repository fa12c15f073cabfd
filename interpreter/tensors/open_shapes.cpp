// The shapes of tensors whose rank is unknown.
#include "interpreter/tensors/tensors.hpp"

namespace tsensor {
namespace {

Value measured(Size size) {
  Value value = Value::integer(size);
  value.set_measured(true);
  return value;
}

std::optional<Shape> shape_of(const Value& value) {
  if (const auto* open = value.as<OpenShape>()) return open->shape.resolved();
  const auto* tuple = value.as<Tuple>();
  if (tuple == nullptr) return std::nullopt;
  Shape shape;
  for (const Value& item : tuple->items) {
    if (!item.is(Value::Tag::Int) && !item.is_unknown()) return std::nullopt;
    shape.sizes.push_back(item.size());
  }
  return shape;
}

/// The position among the listed axes that a bound counted from the end stands for.
std::optional<std::int64_t> listed_axis(const Shape& shape, const Value& bound) {
  const std::optional<std::int64_t> number = bound.known_integer();
  if (!number || *number >= 0 || -*number > shape.listed()) return std::nullopt;
  return *number + shape.listed();
}

Shape slice_of(const Shape& shape, const Slice& slice) {
  const bool keeps_run = slice.start.is_none() || slice.start.known_integer() == 0;
  const auto start = keeps_run ? std::optional<std::int64_t>(0) : listed_axis(shape, slice.start);
  const auto stop = slice.stop.is_none() ? shape.listed() : listed_axis(shape, slice.stop);
  if (!slice.step.is_none() || !start || !stop) return Shape::unknown();
  Shape part(Sizes(), keeps_run ? shape.run : 0);
  for (std::int64_t axis = *start; axis < *stop; ++axis) part.sizes.push_back(shape.sizes[axis]);
  return part;
}

}  // namespace

Value open_shape_item(Interpreter& in, const OpenShape& open, const Value& index) {
  const Shape shape = open.shape.resolved();
  if (!shape.is_open()) return get_item(in, shape_value(shape, open.library), index);
  if (const auto* slice = index.as<Slice>())
    return shape_value(slice_of(shape, *slice), open.library);
  if (!index.is_integer()) return Value::unknown();
  const std::optional<std::int64_t> axis = index.known_integer();
  if (!axis || *axis < -kMaxRank) return measured(Size::unknown());
  if (*axis < 0)
    return measured(assume_min_rank(shape, static_cast<int>(-*axis))[static_cast<int>(*axis)]);
  const std::string question = fmt::format("axis {}", *axis);
  // Two shapes with the same run may differ in the axes after it.
  return measured(shape.listed() == 0
                      ? facet(in, Value::unknown_as(shape.run), question, Size::unknown)
                      : Size::unknown());
}

Value open_shape_binary(Operator op, const Value& left, const Value& right) {
  const std::optional<Shape> first = shape_of(left);
  const std::optional<Shape> second = shape_of(right);
  if (!first || !second) return Value::unknown();
  if (op == Operator::Equal) return Value::condition(is_equal(*first, *second));
  if (op == Operator::NotEqual) return Value::condition(Size(1) - is_equal(*first, *second));
  if (op != Operator::Add) return Value::unknown();
  const auto* open = left.as<OpenShape>() != nullptr ? left.as<OpenShape>() : right.as<OpenShape>();
  const Library library = open != nullptr ? open->library : Library::NumPy;
  if (second->is_open())
    return shape_value(first->rank().is(0) ? *second : Shape(second->sizes, Size::unknown()),
                       library);
  Shape joined = *first;
  joined.sizes.append(second->sizes);
  return shape_value(joined, library);
}

}  // namespace tsensor
