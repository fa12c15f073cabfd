#include "interpreter/memo/copier.hpp"

#include <algorithm>

#include "interpreter/values/containers.hpp"

namespace tsensor {

template <typename T>
T& Copier::start(const Object& original, const Ref<T>& copy) {
  copies_[&original].object = copy.get();
  kept_.emplace_back(copy);
  if (original.stands_for_many()) has_failed_ = true;
  return *copy;
}

Shape Copier::copy_shape(Shape shape) const {
  shape.run = copy_size(shape.run);
  for (Size& size : shape.sizes) size = copy_size(size);
  return shape;
}

std::shared_ptr<Storage> Copier::copy_storage(const std::shared_ptr<Storage>& storage) {
  if (!storage) return nullptr;
  if (const Fingerprint::Given* given = rules_.given(storage.get())) return given->storage;
  std::shared_ptr<Storage>& copy = copies_[storage.get()].storage;
  if (copy) return copy;
  copy = std::make_shared<Storage>(storage->bytes() != nullptr ? storage->size() : 1);
  if (storage->bytes() == nullptr)
    copy->forget();
  else
    std::copy_n(storage->bytes(), storage->size(), copy->bytes());
  return copy;
}

std::shared_ptr<const Tensor> Copier::copy_tensor(const std::shared_ptr<const Tensor>& tensor) {
  if (const Fingerprint::Given* given = rules_.given(tensor.get())) return given->tensor;
  if (const auto known = copies_.find(tensor.get()); known != copies_.end())
    return known->second.tensor;
  // A range's witness is tied to others by more than its bytes.
  if (tensor->range.is_known() && rules_.given(tensor->aliased.get()) == nullptr)
    has_failed_ = true;
  const auto copy = std::make_shared<Tensor>(*tensor);
  copy->shape = copy_shape(tensor->shape);
  for (Size& stride : copy->strides) stride = copy_size(stride);
  copy->storage = copy_storage(tensor->storage);
  copy->aliased = copy_storage(tensor->aliased);
  tensors_.emplace_back(tensor, copy);
  return copies_[tensor.get()].tensor = copy;
}

Values Copier::copy_all(const Values& values) {
  Values copies;
  copies.reserve(values.size());
  for (const Value& value : values) copies.push_back(copy(value));
  return copies;
}

void Copier::copy_names(const Namespace& from, Namespace& to) {
  to.is_open = from.is_open;
  for (const Namespace::Entry& entry : from.entries())
    to.set(entry.name, copy(entry.value), entry.is_optional);
}

Value Copier::copy_object(Object& object) {
  switch (object.kind()) {
    case ObjectKind::Str:
    case ObjectKind::Complex:
    case ObjectKind::Native:
      return &object;
    case ObjectKind::Tuple: {
      const auto& tuple = static_cast<Tuple&>(object);
      const Ref<Tuple> other = make<Tuple>(copy_all(tuple.items));
      other->shape_of = tuple.shape_of;
      return &start(object, other);
    }
    case ObjectKind::OpenShape: {
      const auto& open = static_cast<OpenShape&>(object);
      return make<OpenShape>(copy_shape(open.shape), open.library);
    }
    case ObjectKind::Slice: {
      const auto& slice = static_cast<Slice&>(object);
      const Values bounds = copy_all({slice.start, slice.stop, slice.step});
      return make<Slice>(bounds[0], bounds[1], bounds[2]);
    }
    case ObjectKind::BoundMethod: {
      Value self = copy(static_cast<BoundMethod&>(object).self);
      return make<BoundMethod>(std::move(self), copy(static_cast<BoundMethod&>(object).function));
    }
    case ObjectKind::Function:
    case ObjectKind::Class:
    case ObjectKind::Module:
    case ObjectKind::Descriptor:
      has_failed_ = has_failed_ || Heap::made_since(object, rules_.definitions_until);
      return &object;
    default:
      break;
  }
  has_failed_ = has_failed_ || !rules_.is_own(object);
  const Value value = &object;
  if (const auto* list = value.as<List>()) {
    List& other = start(object, make<List>());
    other.items = copy_all(list->items);
    other.rest = copy(list->rest);
    return &other;
  }
  if (const auto* dict = value.as<Dict>(); dict != nullptr && !dict->is_open()) {
    Dict& other = start(object, make<Dict>(dict->flavor()));
    for (const Dict::Entry& entry : dict->entries()) {
      const Value key = copy(entry.key);
      other.set(key, copy(entry.value));
    }
    return &other;
  }
  if (const auto* tensor = value.as<TensorObject>()) {
    TensorObject& other = start(object, make<TensorObject>(copy_tensor(tensor->tensor)));
    if (tensor->type) other.type = copy(tensor->type).as<Class>();
    copy_names(tensor->attributes, other.attributes);
    return &other;
  }
  if (const auto* instance = value.as<Instance>(); instance != nullptr && !instance->refresh) {
    Instance& other = start(object, make<Instance>(copy(instance->type).as<Class>()));
    const auto& [then, now] = rules_.built_at;
    other.built_at = instance->built_at.node == then.node ? now : instance->built_at;
    other.was_given_dict = instance->was_given_dict;
    other.payload = copy(instance->payload);
    copy_names(instance->attributes, other.attributes);
    return &other;
  }
  has_failed_ = true;
  return {};
}

Value Copier::copy_choice(const Value& choice) {
  const void* address = Fingerprint::address_of(choice);
  if (const Fingerprint::Given* given = rules_.given(address)) return given->choice;
  if (const auto known = copies_.find(address); known != copies_.end()) return known->second.choice;
  Alternatives alternatives = every_alternative(choice);
  for (Alternative& each : alternatives) each = {copy_size(each.condition), copy(each.value)};
  Value other = Value::with_alternatives();
  in_.heap.alternatives.emplace(other.size().payload(), std::move(alternatives));
  return copies_[address].choice = std::move(other);
}

Value Copier::copy(const Value& value) {
  constexpr int kDeepest = 64;
  has_failed_ = has_failed_ || depth_ > kDeepest || objects_ > rules_.most_objects;
  if (has_failed_) return {};
  const Scoped deeper(depth_, depth_ + 1);
  if (value.has_alternatives()) return copy_choice(value);
  if (value.is_shifting()) return value;
  if (value.is_unknown()) return Value::unknown_as(copy_size(value.size()), value.sort());
  if (value.is_integer() && !value.size().is_number()) {
    const Size size = copy_size(value.size());
    Value other = value.is(Value::Tag::Bool) ? Value::condition(size) : Value::integer(size);
    other.set_measured(value.is_measured());
    return other;
  }
  if (!value.is(Value::Tag::Object)) return value;
  Object& object = *value.object();
  // An object of the call's own may have the address of an argument that has been freed.
  if (const Fingerprint::Given* given = rules_.is_own(object) ? nullptr : rules_.given(&object))
    return given->object;
  if (const auto known = copies_.find(&object); known != copies_.end()) return known->second.object;
  ++objects_;
  return copy_object(object);
}

}  // namespace tsensor
