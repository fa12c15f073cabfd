#include "interpreter/values/classes.hpp"

#include <algorithm>

#include "interpreter/values/alternatives.hpp"
#include "runtime/work.hpp"

namespace tsensor {

const Value* Class::lookup(Name attribute) const {
  const Value* own = attributes.find(attribute);
  return own != nullptr ? own : inherited(attribute);
}

const Value* Class::inherited(Name attribute) const {
  for (const Ref<Class>& ancestor : ancestors)
    if (const Value* found = ancestor->attributes.find(attribute)) return found;
  return nullptr;
}

bool Class::derives_from(const Class& base) const {
  return this == &base || std::ranges::find(ancestors, &base, &Ref<Class>::get) != ancestors.end();
}

Ref<Object> Class::snapshot() const { return make<Class>(*this); }

Ref<Class> unknown_class(const Class& first, const Class& second) {
  Ref<Class> type = make<Class>(first.name);
  for (const Ref<Class>& ancestor : first.ancestors)
    if (second.derives_from(*ancestor) && (&first != &second || ancestor->is_builtin))
      type->ancestors.push_back(ancestor);
  if (type->ancestors.empty()) type->ancestors = second.ancestors;
  type->has_unknown_base = true;
  type->certain_ancestors = 0;
  return type;
}

Ref<Object> Instance::snapshot() const {
  work::count(std::ssize(attributes.entries()) * 2);
  return make<Instance>(*this);
}

void Instance::swap_state(Object& other) {
  AttributeHolder::swap_state(other);
  std::swap(type, static_cast<Instance&>(other).type);
}

void Instance::join_state(const Object& other, Joiner& joiner) {
  const auto& theirs = static_cast<const Instance&>(other);
  const bool keeps_attributes_alike =
      (assigned_dict() != nullptr) == (theirs.assigned_dict() != nullptr);
  AttributeHolder::join_state(other, joiner);
  if (type.get() != theirs.type.get()) type = unknown_class(*type, *theirs.type);
  if (!viewed.identical(theirs.viewed)) viewed = Value::unknown();
  was_given_dict = was_given_dict || theirs.was_given_dict;
  if (!keeps_attributes_alike) attributes.set(Name("__dict__"), Value::unknown());
}

const Value* Instance::find_assigned_dict() const {
  static const Name kDict("__dict__");
  return attributes.find(kDict);
}

bool is_bound_when_read(const Value& member) {
  if (member.has_alternatives())
    return std::ranges::any_of(alternatives_of(member), is_bound_when_read, &Alternative::value);
  if (!member.is(Value::Tag::Object)) return false;
  const ObjectKind kind = member.object()->kind();
  if (kind != ObjectKind::Instance)
    return kind == ObjectKind::Function || kind == ObjectKind::Native ||
           kind == ObjectKind::Descriptor;
  static const Name kGet("__get__");
  return member.as<Instance>()->type->lookup(kGet) != nullptr;
}

}  // namespace tsensor
