#include "interpreter/memo/hidden_state.hpp"

#include <algorithm>

#include "interpreter/values/containers.hpp"
#include "interpreter/values/heap.hpp"
#include "interpreter/values/native.hpp"

namespace tsensor {

bool HiddenState::is_in(const Value& value, int depth) {
  if (!value.is(Value::Tag::Object))
    return value.is_unknown() || (value.is_integer() && !value.size().is_number());
  const auto is_within = [&](const Value& part) { return depth == 0 || is_in(part, depth - 1); };
  switch (value.object()->kind()) {
    case ObjectKind::Str:
    case ObjectKind::Complex:
    case ObjectKind::Native:
    case ObjectKind::Module:
      return false;
    case ObjectKind::Tuple:
      return std::ranges::any_of(value.as<Tuple>()->items, is_within);
    case ObjectKind::Function: {
      const Function& function = *value.as<Function>();
      return std::ranges::any_of(function.defaults, is_within) ||
             std::ranges::any_of(function.attributes.entries(), is_within,
                                 &Namespace::Entry::value);
    }
    case ObjectKind::Descriptor: {
      const Descriptor& descriptor = *value.as<Descriptor>();
      return is_within(descriptor.function) || is_within(descriptor.setter) ||
             is_within(descriptor.deleter);
    }
    case ObjectKind::Class:
      return !of(*value.as<Class>()).empty();
    default:
      return true;
  }
}

const Values& HiddenState::of(const Class& type) {
  static const Values kNone;
  if (type.is_builtin) return kNone;
  Heap& heap = Heap::current();
  if (std::exchange(definition_changes_, heap.definition_changes()) != definition_changes_)
    classes_.clear();
  if (const auto known = classes_.find(&type); known != classes_.end())
    return known->second->values;
  heap.watch_definitions();
  Values& found = (classes_[&type] = std::make_unique<Members>(Members{&type}))->values;
  const auto add = [&](const Value& value) {
    // Classes may lead back to this one, whose list is not finished, so they are all kept.
    if (value.as<Class>() != nullptr ? !value.as<Class>()->is_builtin : is_in(value))
      found.push_back(value);
  };
  for (const Namespace::Entry& entry : type.attributes.entries()) add(entry.value);
  const auto add_behind = [&](const Ref<Class>& other) {
    if (other && !of(*other).empty()) found.emplace_back(other);
  };
  std::ranges::for_each(type.ancestors, add_behind);
  add_behind(type.metaclass);
  return found;
}

}  // namespace tsensor
