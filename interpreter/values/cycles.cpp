// Measuring the heap, and freeing what counting references cannot.
#include "interpreter/values/classes.hpp"
#include "interpreter/values/containers.hpp"
#include "interpreter/values/functions.hpp"
#include "interpreter/values/heap.hpp"
#include "interpreter/values/native.hpp"
#include "runtime/tensor.hpp"

namespace tsensor {
namespace {

template <typename Item>
std::size_t bytes_of(const std::vector<Item>& items) {
  return items.capacity() * sizeof(Item);
}

std::size_t bytes_of(const Object& object) {
  constexpr std::size_t kHeader = 112;
  constexpr std::size_t kLargeHeader = 256;
  constexpr std::size_t kIndexBytes = 16;
  const auto of_attributes = [&] {
    return kLargeHeader +
           bytes_of(static_cast<const AttributeHolder&>(object).attributes.entries());
  };
  switch (object.kind()) {
    case ObjectKind::Str:
      return kHeader + static_cast<const Str&>(object).text.capacity();
    case ObjectKind::Tuple:
      return kHeader + bytes_of(static_cast<const Tuple&>(object).items);
    case ObjectKind::List:
      return kHeader + bytes_of(static_cast<const List&>(object).items);
    case ObjectKind::Dict: {
      const auto& entries = static_cast<const Dict&>(object).entries();
      return kHeader + bytes_of(entries) + entries.size() * kIndexBytes;
    }
    case ObjectKind::Frame:
      return kHeader + bytes_of(static_cast<const Frame&>(object).slots);
    case ObjectKind::Tensor:
      return of_attributes() + sizeof(Tensor);
    case ObjectKind::Function:
    case ObjectKind::Class:
    case ObjectKind::Instance:
    case ObjectKind::Module:
      return of_attributes();
    default:
      return kLargeHeader;
  }
}

/// Visits counted references of `object`, each at most once. What it leaves out, such as an
/// iterator's, counts as held from outside the heap and so stays alive.
template <typename Visitor>
void for_each_reference(const Object& object, const Visitor& visitor) {
  const auto visit = [&](const Value& value) {
    if (value.is(Value::Tag::Object)) visitor(*value.object());
  };
  const auto visit_all = [&](const Values& values) {
    for (const Value& value : values) visit(value);
  };
  const auto visit_attributes = [&] {
    for (const auto& entry : static_cast<const AttributeHolder&>(object).attributes.entries())
      visit(entry.value);
  };
  switch (object.kind()) {
    case ObjectKind::Tuple:
      return visit_all(static_cast<const Tuple&>(object).items);
    case ObjectKind::List:
      return visit_all(static_cast<const List&>(object).items);
    case ObjectKind::Dict:
      for (const Dict::Entry& entry : static_cast<const Dict&>(object).entries()) {
        visit(entry.key);
        visit(entry.value);
      }
      return;
    case ObjectKind::BoundMethod:
      visit(static_cast<const BoundMethod&>(object).self);
      return visit(static_cast<const BoundMethod&>(object).function);
    case ObjectKind::Instance:
      visit(static_cast<const Instance&>(object).payload);
      return visit_attributes();
    case ObjectKind::Function: {
      const auto& function = static_cast<const Function&>(object);
      if (function.parent) visitor(*function.parent);
      visit_all(function.defaults);
      return visit_attributes();
    }
    case ObjectKind::Frame: {
      const auto& frame = static_cast<const Frame&>(object);
      if (frame.parent) visitor(*frame.parent);
      return visit_all(frame.slots);
    }
    default:
      return;
  }
}

}  // namespace

Heap::Weight Heap::weigh() const {
  Weight weight;
  for (const Object* object = newest_; object != nullptr; object = object->older_) {
    ++weight.objects;
    weight.bytes += bytes_of(*object);
  }
  return weight;
}

void Heap::free_cycles() {
  // Without the references among objects, only those that are held from outside have any.
  for (const Object* object = newest_; object != nullptr; object = object->older_)
    for_each_reference(*object, [](const Object& held) { --held.references_; });
  std::vector<const Object*> alive;
  for (const Object* object = newest_; object != nullptr; object = object->older_)
    if (object->references_ > 0) alive.push_back(object);
  while (!alive.empty()) {
    const Object* object = alive.back();
    alive.pop_back();
    for_each_reference(*object, [&](const Object& held) {
      if (held.references_++ == 0) alive.push_back(&held);
    });
  }
  std::vector<Object*> dead;
  for (Object* object = newest_; object != nullptr; object = object->older_)
    if (object->references_ == 0) dead.push_back(object);
  // Their destructors release what they hold, so that must be counted again.
  for (const Object* object : dead)
    for_each_reference(*object, [](const Object& held) { ++held.references_; });
  free_together(dead);
}

void Heap::free_together(const std::vector<Object*>& objects) {
  constexpr std::uint32_t kNeverReleased = UINT32_MAX / 2;
  for (const Object* object : objects) object->references_ = kNeverReleased;
  // A bare object takes the place of each, for those that follow to release.
  for (Object* object : objects) {
    const ObjectKind kind = object->kind();
    object->~Object();
    (new (object) Object(kind))->references_ = kNeverReleased;
  }
  for (Object* object : objects) {
    object->~Object();
    ::operator delete(object);
  }
}

}  // namespace tsensor
