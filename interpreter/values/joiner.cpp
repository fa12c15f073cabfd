#include "interpreter/values/joiner.hpp"

#include <algorithm>

#include "interpreter/values/containers.hpp"
#include "interpreter/values/heap.hpp"
#include "interpreter/values/tensor_object.hpp"

namespace tsensor {
namespace {

constexpr int kMaxJoinDepth = 8;

Value::Sort sort_of(const Value& value) {
  if (value.is_unknown()) return value.sort();
  if (value.is(Value::Tag::Float)) return Value::Sort::Float;
  const auto* text = value.as<Str>();
  return text != nullptr && !text->is_bytes ? Value::Sort::Text : Value::Sort::Any;
}

Size anonymous_like(Size size) {
  if (size.is_spelled()) return size;
  return range_of(size).low >= 0 ? Size::unknown() : Size::unknown_integer();
}

}  // namespace

Joiner::~Joiner() {
  for (const Value& value : lost_) {
    if (auto* list = value.as<List>()) list->forget();
    if (auto* dict = value.as<Dict>()) dict->reset(true);
  }
}

bool Joiner::is_private(const Value& value) const {
  return !value.object()->is_shared() || Heap::made_since(*value.object(), parted_at_);
}

void Joiner::lose(const Value& value) {
  const bool is_container = value.as<List>() != nullptr || value.as<Dict>() != nullptr;
  if (is_container && !is_private(value)) lost_.push_back(value);
}

bool Joiner::covers(Size theirs, Size mine) const {
  return theirs.identical(mine) || (Symbols::is_fresh_since(theirs, widened_since) &&
                                    range_of(theirs).low <= range_of(mine).low);
}

Size Joiner::join_size(Size mine, Size theirs) {
  const Size joined = tsensor::join(mine, theirs);
  widened = widened || !covers(theirs, joined);
  return joined;
}

void Joiner::compare(const Tensor& joined, const Tensor& theirs) {
  const Shape before = theirs.shape.resolved();
  bool is_same = joined.dtype == theirs.dtype && joined.device == theirs.device &&
                 joined.has_data() == theirs.has_data() &&
                 joined.exact_strides == theirs.exact_strides &&
                 joined.shape.listed() == before.listed() && covers(before.run, joined.shape.run);
  for (int axis = 0; is_same && axis < before.listed(); ++axis)
    is_same = covers(before[axis], joined.shape[axis]);
  widened = widened || !is_same;
}

Value Joiner::join(const Value& mine, const Value& theirs) {
  if (mine.identical(theirs) || !mine.is_bound()) return theirs;
  // A name that only one path binds can only be read on that path.
  if (!theirs.is_bound()) {
    widened = true;
    return mine;
  }
  ++depth_;
  Value joined = gives_up || depth_ > kMaxJoinDepth ? Value() : join_different(mine, theirs);
  --depth_;
  if (joined.is_bound()) return joined;

  lose(mine);
  lose(theirs);
  Value::Sort sort = sort_of(mine) == sort_of(theirs) ? sort_of(mine) : Value::Sort::Any;
  if (mine.is_failed() || theirs.is_failed()) sort = Value::Sort::Failed;
  widened = widened || !theirs.is_unknown(sort);
  return Value::unknown(sort);
}

/// Unbound where the two have nothing in common.
Value Joiner::join_different(const Value& mine, const Value& theirs) {
  if (mine.tag() != theirs.tag()) return {};
  switch (mine.tag()) {
    case Value::Tag::Int: {
      Value joined = Value::integer(join_size(mine.size(), theirs.size()));
      joined.set_measured(mine.is_measured() && theirs.is_measured());
      return joined;
    }
    case Value::Tag::Bool:
      widened = widened || !Symbols::is_fresh_since(theirs.size(), widened_since);
      return Value::boolean(Truth::Unknown);
    case Value::Tag::DType:
      return mine.dtype() == theirs.dtype() ? mine : Value();
    case Value::Tag::Object:
      return mine.object()->kind() == theirs.object()->kind() ? join_objects(mine, theirs)
                                                              : Value();
    default:
      return {};
  }
}

Value Joiner::join_objects(const Value& mine, const Value& theirs) {
  switch (mine.object()->kind()) {
    case ObjectKind::Str:
      return mine.as<Str>()->text == theirs.as<Str>()->text ? mine : Value();
    case ObjectKind::Tuple: {
      const Tuple& first = *mine.as<Tuple>();
      const Tuple& second = *theirs.as<Tuple>();
      if (first.items.size() != second.items.size()) return {};
      Values items;
      items.reserve(first.items.size());
      for (std::size_t i = 0; i < first.items.size(); ++i)
        items.push_back(join(first.items[i], second.items[i]));
      const Ref<Tuple> joined = make<Tuple>(std::move(items));
      if (first.shape_of == second.shape_of) joined->shape_of = first.shape_of;
      return joined;
    }
    case ObjectKind::Tensor:
      if (tensor_of(mine)->library != tensor_of(theirs)->library) return {};
      return merge(mine, theirs);
    case ObjectKind::Dict:
      if (mine.as<Dict>()->flavor() != theirs.as<Dict>()->flavor()) return {};
      [[fallthrough]];
    case ObjectKind::List:
      lose(mine);
      lose(theirs);
      return merge(mine, theirs);
    case ObjectKind::Instance: {
      const bool is_same_class =
          mine.as<Instance>()->type.get() == theirs.as<Instance>()->type.get();
      if (!is_same_class || !is_private(mine) || !is_private(theirs)) return {};
      Value merged = merge(mine, theirs);
      Value& payload = merged.as<Instance>()->payload;
      payload = join(payload, theirs.as<Instance>()->payload);
      return merged;
    }
    default:
      return {};
  }
}

/// A new object that stands for either of two.
Value Joiner::merge(const Value& mine, const Value& theirs) {
  const auto [entry, is_new] = merged_.try_emplace({mine.object(), theirs.object()});
  if (is_new) {
    entry->second = mine.object()->snapshot();
    // The map is keyed by address, so both have to outlive it.
    kept_.insert(kept_.end(), {mine, theirs});
    entry->second.object()->join_state(*theirs.object(), *this);
  }
  return entry->second;
}

Value join(const Value& left, const Value& right) {
  // Without a branch to date them by, only the values' own structure is merged.
  Joiner joiner(0);
  return joiner.join(left, right);
}

Value one_of(const Value& summary) {
  if (summary.is_unknown()) return Value::unknown(summary.sort());
  if (summary.is(Value::Tag::Int)) return Value::integer(anonymous_like(summary.size()));
  if (summary.is(Value::Tag::Bool)) return Value::boolean(decide(summary.size()));
  if (const auto* tuple = summary.as<Tuple>()) {
    Values items = tuple->items;
    for (Value& item : items) item = one_of(item);
    const Ref<Tuple> element = make<Tuple>(std::move(items));
    element->shape_of = tuple->shape_of;
    return element;
  }
  const Tensor* tensor = tensor_of(summary);
  if (tensor == nullptr || tensor->shape.is_concrete()) return summary;
  Tensor element = *tensor;
  for (Size& size : element.shape.sizes) size = anonymous_like(size);
  if (element.shape.is_open()) element.shape.run = Size::unknown();
  element.exact_strides = element.exact_strides && element.strides.empty();
  element.strides.clear();
  Value result = summary.object()->snapshot();
  result.as<TensorObject>()->tensor = std::make_shared<const Tensor>(std::move(element));
  return result;
}

}  // namespace tsensor
