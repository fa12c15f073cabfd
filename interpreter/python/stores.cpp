// Setting and deleting attributes.
#include <algorithm>

#include "interpreter/modules/modules.hpp"
#include "interpreter/paths/control.hpp"
#include "interpreter/python/builtins/support.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/python/object_model.hpp"
#include "interpreter/python/unknowns.hpp"
#include "interpreter/tensors/contracts.hpp"
#include "interpreter/tensors/tensors.hpp"

namespace tsensor {
namespace {

/// Whether every class of `type`'s has `__slots__`, and none lists `name`.
bool lacks_slot(Interpreter& in, const Class& type, Name name) {
  // A private name is listed before it is mangled.
  if (type.has_unknown_base || type.attributes.find(TSENSOR_NAME("__slots__")) == nullptr ||
      name.text().find("__") != std::string_view::npos)
    return false;
  const auto offers_room = [&](const Value& slot) {
    const auto* text = slot.as<Str>();
    return text == nullptr || text->text == "__dict__" || name == text->text;
  };
  for (std::size_t position = 0; position <= type.ancestors.size(); ++position) {
    if (type.in_order(position).is_builtin) continue;
    const Value* slots = type.in_order(position).attributes.find(TSENSOR_NAME("__slots__"));
    if (slots == nullptr) return false;
    const Ref<List> names =
        slots->as<Str>() != nullptr ? make<List>(Values{*slots}) : collect(in, *slots);
    if (names->is_open() || std::ranges::any_of(names->items, offers_room)) return false;
  }
  return true;
}

void assign_class(Instance& instance, const Value& value) {
  instance.will_write();
  auto* type = value.as<Class>();
  instance.type = type != nullptr ? Ref(type) : unknown_class(*instance.type, *instance.type);
}

/// From now on the attributes are the entries of `dict`, which others may hold too.
void assign_dict(Interpreter& in, Instance& instance, Value dict) {
  const auto* view = dict.as<Instance>();
  if (view != nullptr && view->viewed.identical(&instance)) return;
  if (!dict.is_bound()) dict = make<Dict>();
  if (unwrapped(dict).as<Dict>() == nullptr) forget(in, &instance);
  instance.will_write();
  instance.attributes = {};
  instance.attributes.set(TSENSOR_NAME("__dict__"), std::move(dict));
  instance.was_given_dict = true;
}

void store_in_assigned_dict(Interpreter& in, const Value& object, const Value& assigned, Name name,
                            Value value) {
  auto* dict = unwrapped(assigned).as<Dict>();
  if (dict == nullptr) return lose(value);
  if (value.is_bound())
    dict->set(string_of(name), std::move(value));
  else if (!dict->erase(string_of(name)) && !dict->is_open())
    refuse_attribute(in, object, name);
  write_back(assigned);
}

/// A name that is set again after its deletion then comes last.
void drop_deleted(Instance& instance) {
  instance.will_write();
  const Namespace old = std::exchange(instance.attributes, {});
  instance.attributes.is_open = old.is_open;
  for (const Namespace::Entry& entry : old.entries())
    if (entry.value.is_bound()) instance.attributes.set(entry.name, entry.value, entry.is_optional);
}

void store_in_instance(Interpreter& in, const Value& object, Name name, Value value) {
  Instance& instance = *object.as<Instance>();
  const Class& type = *instance.type;
  if (name == TSENSOR_NAME("__class__")) return assign_class(instance, value);
  if (name == TSENSOR_NAME("__dict__")) return assign_dict(in, instance, std::move(value));
  if (const Value* assigned = instance.assigned_dict())
    return store_in_assigned_dict(in, object, Value(*assigned), name, std::move(value));
  if (!value.is_bound()) {
    const bool is_absent =
        instance.attributes.find(name) == nullptr && !instance.attributes.is_open &&
        !has_unknown_members(type) &&
        std::ranges::none_of(type.ancestors, [](const Ref<Class>& each) { return each->is_model; });
    if (is_absent && !type.is_model) refuse_attribute(in, object, name);
  } else if (!type.is_model) {
    if (lacks_slot(in, type, name)) refuse_attribute(in, object, name);
    value = check_field(in, instance, name, value);
  }
  if (const Namespace::Entry* old = instance.attributes.entry(name); old && !old->value.is_bound())
    drop_deleted(instance);
  instance.set(name, std::move(value));
}

void store_in_function(Function& function, Name name, Value value) {
  // Defaults are not undone with a branch, so they are given up on every path.
  if (name == "__defaults__" || name == "__kwdefaults__") {
    for (Value& each : function.defaults) lose(std::exchange(each, Value::unknown()));
    lose(value);
  }
  function.set(name, std::move(value));
}

void store_in_class(Class& type, Name name, Value value) {
  if (type.is_builtin) return;
  if (name == TSENSOR_NAME("__bases__") || name == TSENSOR_NAME("__class__")) {
    // What the class derives from is not undone with a branch, so it is given up on every path.
    type.has_unknown_base = true;
    type.certain_ancestors = 0;
    return lose(value);
  }
  type.intercepts_reads = type.intercepts_reads || name == TSENSOR_NAME("__getattribute__");
  type.set(name, std::move(value));
}

void store_directly(Interpreter& in, const Value& object, Name name, Value value) {
  if (object.as<Instance>() != nullptr)
    return store_in_instance(in, object, name, std::move(value));
  if (auto* module = object.as<Module>())
    return store_module_member(in, *module, name, std::move(value));
  if (object.as<TensorObject>() != nullptr)
    return set_tensor_attribute(in, object, name, std::move(value));
  if (auto* type = object.as<Class>()) return store_in_class(*type, name, std::move(value));
  if (auto* function = object.as<Function>())
    return store_in_function(*function, name, std::move(value));
  if (object.is_unknown()) store_unknown_attribute(in, object, name, value);
}

}  // namespace

void store_attribute_plainly(Interpreter& in, const Value& object, Name name, Value value) {
  const Class* type = defining_class(object);
  const Value* member = type != nullptr ? type->lookup(name) : nullptr;
  if (member == nullptr || !is_data_descriptor(*member))
    return store_directly(in, object, name, std::move(value));
  for_each_alternative(in, Value(*member), [&](const Value& each) {
    is_data_descriptor(each) ? store_through(in, each, object, value)
                             : store_directly(in, object, name, value);
    return Value::none();
  });
}

void store_any_attribute(Interpreter& in, const Value& object, const Value& value) {
  lose(value);
  if (auto* module = object.as<Module>()) {
    if (!module->is_model) forget_globals(in, *module, Rebinding::AnyName);
    return;
  }
  forget(in, object);
  auto* holder =
      object.is(Value::Tag::Object) ? dynamic_cast<AttributeHolder*>(object.object()) : nullptr;
  const auto* type = object.as<Class>();
  if (holder == nullptr || (type != nullptr && type->is_builtin)) return;
  holder->will_write();
  holder->attributes.is_open = true;
  for (const Namespace::Entry& entry : std::vector(holder->attributes.entries())) {
    // Names that come from data set data, and leave a class's definitions alone.
    const bool is_definition = is_bound_when_read(entry.value) || entry.value.as<Class>() ||
                               entry.name.text().starts_with("__");
    if (!entry.value.is_bound() || (is_definition && object.as<Instance>() == nullptr)) continue;
    lose(entry.value);
    holder->attributes.set(entry.name, Value::unknown(), entry.is_optional || !value.is_bound());
  }
}

void set_attribute(Interpreter& in, const Value& object, Name name, Value value) {
  const Value hook = special_method(in, object, TSENSOR_NAME("__setattr__"));
  if (!hook.is_bound()) return store_attribute_plainly(in, object, name, std::move(value));
  call(in, hook, {string_of(name), std::move(value)});
}

void delete_attribute(Interpreter& in, const Value& object, Name name) {
  if (!call_special(in, object, TSENSOR_NAME("__delattr__"), {string_of(name)}))
    store_attribute_plainly(in, object, name, Value());
}

}  // namespace tsensor
