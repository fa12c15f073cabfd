// Subscripts, `len` and iteration.
#include "interpreter/paths/control.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/builtins/support.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/python/object_model.hpp"
#include "interpreter/tensors/look_alikes.hpp"
#include "interpreter/tensors/tensors.hpp"
#include "interpreter/values/joiner.hpp"

namespace tsensor {
namespace {

/// Counts through `get(0)`, `get(1)`, ..., or through the rows of a tensor.
class Sequence final : public Iterator {
 public:
  Sequence(Size length, Value source) : length_(length), source_(std::move(source)) {}

  std::optional<std::int64_t> remaining() const override {
    const std::optional<std::int64_t> length = length_.known();
    return length ? std::optional(std::max<std::int64_t>(*length - next_, 0)) : std::nullopt;
  }
  void skip(std::int64_t count) override { next_ += count; }
  Value any_item(Interpreter& in) override {
    const Size index = Size::unknown();
    assume(is_less(index, length_), true);
    return item_at(in, index);
  }

 private:
  Step advance(Interpreter& in, Value& item) override {
    const std::optional<std::int64_t> left = remaining();
    if (left == 0) return Step::Done;
    item = left ? item_at(in, next_++) : item_at(in, Size::unknown());
    return left ? Step::Item : Step::Unknown;
  }
  Value item_at(Interpreter& in, Size index) const {
    if (tensor_of(source_) != nullptr) return tensor_item(in, source_, Value::integer(index));
    if (source_.is_unknown(Value::Sort::Any) && !is_harmless(in, source_)) run_unknown_code(in, {});
    if (!name_of_unknown(in, source_).empty()) return derived_unknown(in, source_, "");
    return source_.is_unknown() ? one_of(source_)
                                : call(in, source_, Values{Value::integer(index)});
  }

  Size length_;
  Value source_;
  std::int64_t next_ = 0;
};

/// Drives an object's `__next__`, or its `__getitem__` from 0 on, until that raises.
class MethodIterator final : public Iterator {
 public:
  MethodIterator(Value method, bool is_indexed)
      : method_(std::move(method)), is_indexed_(is_indexed) {}

  Value any_item(Interpreter& in) override {
    run_unknown_code(in, {method_}, Reach::Through);
    return Value::unknown();
  }
  Values sources() const override { return {method_}; }

 private:
  Step advance(Interpreter& in, Value& item) override {
    const Ref<Class> end = exception_class(in, is_indexed_ ? "IndexError" : "StopIteration");
    const std::int64_t dropped = in.counts.dropped_paths;
    in.exceptions.catchers.push_back({in.activation, nullptr, end});
    const Flow flow = guarded(*in.activation, [&] {
      item = call(in, method_, is_indexed_ ? Values{Value::integer(next_++)} : Values());
      return Flow::Next;
    });
    in.exceptions.catchers.pop_back();
    if (flow == Flow::Raise) {
      Raised raised = std::exchange(in.exceptions.raised, {});
      if (raised.type && !raised.type->derives_from(*end)) throw std::move(raised);
      return Step::Done;
    }
    // It may have ended on a path that was dropped, or inside a call that is not known.
    if (in.counts.dropped_paths == dropped && !item.is_unknown()) return Step::Item;
    lose();
    item = Value::unknown();
    return Step::Unknown;
  }

  Value method_;
  bool is_indexed_;
  std::int64_t next_ = 0;
};

bool is_partly_known(const Value& value) {
  const auto* instance = value.as<Instance>();
  if (instance == nullptr)
    return value.is_unknown() || value.is(Value::Tag::DType) || value.as<Module>() != nullptr ||
           value.as<Class>() != nullptr || value.as<Function>() != nullptr;
  return instance->type->has_unknown_base || instance->type->is_model ||
         instance->payload.is_unknown();
}

[[noreturn]] void refuse(Interpreter& in, const Value& object, std::string_view what) {
  refuse_uncalled_method(in, object);
  throw PythonError{"TypeError", fmt::format("'{}' object {}", type_name(in, object), what)};
}

void check_axis(Interpreter& in, const Tuple& shape, const Value& index) {
  const std::optional<std::int64_t> axis = index.known_integer();
  const auto rank = std::ssize(shape.items);
  if (!shape.shape_of || !axis || (*axis >= -rank && *axis < rank)) return;
  throw_failure(in,
                {Fault::AxisOutOfRange,
                 fmt::format("the shape {} has no axis {}",
                             builtins::to_repr(in, Value::tuple(shape.items)).text, *axis),
                 std::nullopt, "IndexError"},
                *shape.shape_of);
}

Ref<Iterator> iterate_instance(Interpreter& in, const Value& object) {
  if (const auto inner = call_special(in, object, TSENSOR_NAME("__iter__"))) {
    const Value next = special_method(in, *inner, TSENSOR_NAME("__next__"));
    if (next.is_bound()) return make<MethodIterator>(next, false);
    return iterate(in, inner->as<Instance>() != nullptr ? Value::unknown() : *inner);
  }
  if (const Value& payload = unwrapped(object); !payload.identical(object))
    return iterate(in, payload);
  const Value get = special_method(in, object, TSENSOR_NAME("__getitem__"));
  if (!get.is_bound() || defining_class(object)->has_unknown_base) return nullptr;
  return make<MethodIterator>(get, true);
}

/// One list that covers the items of each thing that `iterable` may be.
Ref<List> collect_any(Interpreter& in, const Value& iterable) {
  const Value lists = for_each_alternative(
      in, iterable, [&](const Value& each) { return Value(collect(in, each)); });
  Ref<List> all;
  for (const Alternative& each : alternatives_of(lists)) {
    Ref<List> list = collect(in, each.value);
    Joiner joiner(UINT64_MAX, each.condition);
    joiner.doubts_extras = true;
    if (all) list->join_state(*all, joiner);
    all = std::move(list);
  }
  return all;
}

}  // namespace

Ref<Iterator> make_sequence(Size length, Value get) {
  return make<Sequence>(length, std::move(get));
}

Value get_item(Interpreter& in, const Value& object, const Value& index) {
  if (object.has_alternatives())
    return for_each_alternative(in, object,
                                [&](const Value& each) { return get_item(in, each, index); });
  if (object.is_unknown()) return unknown_item(in, object, index);
  if (tensor_of(object) != nullptr) return tensor_item(in, object, index);
  if (const auto* shape = object.as<OpenShape>()) return open_shape_item(in, *shape, index);
  if (const auto* tuple = object.as<Tuple>()) check_axis(in, *tuple, index);
  if (auto item = call_special(in, object, TSENSOR_NAME("__getitem__"), {index})) return *item;
  if (const auto* type = object.as<Class>()) {
    const Value* alias = type->lookup(TSENSOR_NAME("__class_getitem__"));
    if (alias != nullptr) return call(in, bind_member(in, *alias, Value(), object), Values{index});
    // An unknown metaclass may look a member up, but nothing is looked up by a type.
    return type->has_unknown_base && (index.as<Str>() != nullptr || index.is_integer() ||
                                      index.as<Instance>() != nullptr)
               ? Value::unknown()
               : object;
  }
  if (index.as<Tuple>() != nullptr && object.as<Instance>() == nullptr)
    refuse_container_of_tensors(in, object, "cannot be indexed on several axes", "TypeError");
  const Value& plain = unwrapped(object);
  if (const auto* dict = plain.as<Dict>(); dict != nullptr && !dict->is_open() &&
                                           Dict::is_definite(index) && dict->find(index) == nullptr)
    if (auto item = call_special(in, object, TSENSOR_NAME("__missing__"), {index})) return *item;
  try {
    if (!plain.is_unknown())
      if (auto item = builtins::get_item(in, plain, index)) return *item;
  } catch (const CannotTell&) {
    return Value::unknown();
  }
  if (!is_partly_known(object)) refuse(in, object, "is not subscriptable");
  return Value::unknown();
}

void set_item(Interpreter& in, const Value& object, const Value& index, const Value& value) {
  if (object.has_alternatives()) {
    for_each_alternative(in, object, [&](const Value& each) {
      return set_item(in, each, index, value), Value::none();
    });
    return;
  }
  if (tensor_of(object) != nullptr) return set_tensor_item(in, object, index, value);
  if (call_special(in, object, TSENSOR_NAME("__setitem__"), {index, value})) return;
  try {
    if (!unwrapped(object).is_unknown() && builtins::set_item(in, unwrapped(object), index, value))
      return;
  } catch (const CannotTell&) {
    return forget_container(unwrapped(object));
  }
  if (!is_partly_known(object)) refuse(in, object, "does not support item assignment");
  forget_receiver(in, object, TSENSOR_NAME("__setitem__"));
  run_unknown_code(in, {value}, tensor_of(value) != nullptr ? Reach::Through : Reach::Aliased);
}

void delete_item(Interpreter& in, const Value& object, const Value& index) {
  if (object.is_unknown()) return escape(in, object);
  if (call_special(in, object, TSENSOR_NAME("__delitem__"), {index})) return;
  try {
    if (!unwrapped(object).is_unknown() && builtins::delete_item(in, unwrapped(object), index))
      return;
  } catch (const CannotTell&) {
    return forget_container(unwrapped(object));
  }
  if (!is_partly_known(object)) refuse(in, object, "does not support item deletion");
}

Value length(Interpreter& in, const Value& value) {
  if (value.has_alternatives())
    return for_each_alternative(in, value, [&](const Value& each) { return length(in, each); });
  const auto measured = [](Size size) {
    Value result = Value::integer(size);
    result.set_measured(true);
    return result;
  };
  if (const Tensor* tensor = tensor_of(value)) return measured(tensor_length(in, *tensor));
  if (const auto* shape = value.as<OpenShape>()) return measured(shape->shape.rank());
  if (const auto* tuple = value.as<Tuple>(); tuple != nullptr && tuple->shape_of)
    return measured(std::ssize(tuple->items));
  if (const std::optional<Value> own = call_special(in, value, TSENSOR_NAME("__len__")))
    return own->is(Value::Tag::Int) ? *own : Value::integer(Size::unknown());
  if (!unwrapped(value).is_unknown())
    if (const std::optional<Size> size = builtins::length(unwrapped(value)))
      return Value::integer(*size);
  // A dict's views are iterators here.
  if (!is_partly_known(value) && value.as<Iterator>() == nullptr) refuse(in, value, "has no len()");
  return Value::integer(Size::unknown());
}

Ref<Iterator> iterate(Interpreter& in, const Value& iterable) {
  if (auto* iterator = iterable.as<Iterator>()) return iterator;
  if (const Tensor* tensor = tensor_of(iterable))
    return make_sequence(tensor_length(in, *tensor), iterable);
  if (iterable.has_alternatives()) return iterate(in, collect(in, iterable));
  if (iterable.is_unknown()) return make_sequence(Size::unknown(), iterable);
  if (const auto* open = iterable.as<OpenShape>()) {
    const Shape shape = open->shape.resolved();
    if (!shape.is_open()) return iterate(in, shape_value(shape, open->library));
    const Ref<List> sizes = make<List>();
    sizes->append_any(Value::integer(Size::unknown()));
    return iterate(in, sizes);
  }
  if (Ref<Iterator> entries = iterate_entries(iterable)) return entries;
  Ref<Iterator> iterator = defining_class(iterable) != nullptr ? iterate_instance(in, iterable)
                                                               : builtins::iterate(in, iterable);
  if (iterator) return iterator;
  if (!is_partly_known(iterable)) refuse(in, iterable, "is not iterable");
  return iterate(in, Value::unknown());
}

Ref<List> collect(Interpreter& in, const Value& iterable) {
  if (const Values* listed = builtins::items_of(iterable)) {
    if (!can_visit(*iterable.object(), listed->size()))
      return builtins::open_list(Value::unknown()).as<List>();
    return iterable.as<List>() != nullptr ? make<List>(*iterable.as<List>()) : make<List>(*listed);
  }
  if (iterable.has_alternatives()) return collect_any(in, iterable);
  const Ref<Iterator> items = iterate(in, iterable);
  if (iterable.as<Iterator>() != nullptr) items->lose_if_branched();
  Ref<List> list = make<List>();
  const std::optional<std::int64_t> count = items->is_lost() ? std::nullopt : items->remaining();
  Step step = count && !afford(in, *count) ? Step::Unknown : Step::Item;
  Value item = step == Step::Unknown ? items->any_item(in) : Value();
  while (step == Step::Item && (step = items->next(in, item)) == Step::Item) {
    list->items.push_back(std::exchange(item, Value()));
    if (count ||
        (afford(in, 1) && (in.is_dynamic() || std::ssize(list->items) < budget::kContainerSize)))
      continue;
    step = Step::Unknown;
    item = items->any_item(in);
  }
  if (step == Step::Unknown) {
    items->lose();
    list->append_any(item);
  }
  return list;
}

}  // namespace tsensor
