#include <algorithm>

#include "interpreter/modules/modules.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/builtins/builtin_types.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/python/object_model.hpp"
#include "interpreter/tensors/contracts.hpp"
#include "interpreter/tensors/look_alikes.hpp"
#include "interpreter/tensors/tensors.hpp"

namespace tsensor {
namespace {

/// What a lookup found. A miss is certain unless the owner is only partly known.
struct Found {
  Value value;
  bool is_certain = true;

  static Found perhaps() { return {Value::unknown(), false}; }
};

bool is_dunder(Name name) { return name.text().starts_with("__") && name.text().ends_with("__"); }

bool is_method(const Value& member) {
  return member.as<Function>() != nullptr || member.as<Native>() != nullptr ||
         member.as<Descriptor>() != nullptr;
}

const Descriptor* property_in(const Value* member) {
  const auto* descriptor = member != nullptr ? member->as<Descriptor>() : nullptr;
  return descriptor != nullptr && descriptor->flavor == Descriptor::Flavor::Property ? descriptor
                                                                                     : nullptr;
}

/// A model may lack attributes that the real class has, unless it says that it is complete.
bool has_unknown_members(const Class& type) {
  const auto is_partial = [](const Class& each) {
    return each.attributes.is_open ||
           (each.is_model && each.lookup(TSENSOR_NAME("__complete__")) == nullptr);
  };
  return type.has_unknown_base || is_partial(type) ||
         std::any_of(type.ancestors.begin(), type.ancestors.end(),
                     [&](const Ref<Class>& ancestor) { return is_partial(*ancestor); });
}

Value string_of_name(Name name) { return Value::string(std::string(name.text())); }

Value attribute_dict(Interpreter& in, const Value& object) {
  return call(in, model_member(in, "_objects", TSENSOR_NAME("AttributeDict")), Values{object});
}

Found ask_getattr(Interpreter& in, const Value& method, Name name) {
  try {
    const Value value = call(in, method, Values{string_of_name(name)});
    return {value, !value.is_unknown(Value::Sort::Any) || value.has_alternatives()};
  } catch (const Raised& raised) {
    if (raised.type && raised.type->name != "AttributeError") throw;
    return raised.is_conditional ? Found::perhaps() : Found();
  }
}

Found instance_attribute(Interpreter& in, const Value& object, const Instance& instance,
                         Name name) {
  const Class& type = *instance.type;
  const Value* member = type.lookup(name);
  if (const Descriptor* property = property_in(member))
    return {call(in, property->function, Values{object})};
  const Namespace::Entry* own = instance.attributes.entry(name);
  if (own != nullptr && own->value.is_bound())
    return {own->value, !own->is_optional || member != nullptr};
  const bool may_be_shadowed = instance.attributes.is_open || type.has_unknown_base;
  if (member != nullptr)
    return {may_be_shadowed && !is_method(*member)
                ? Value::unknown()
                : bind_member(in, *member, object, instance.type)};
  if (name == TSENSOR_NAME("__class__")) return {instance.type};
  if (name == TSENSOR_NAME("__dict__")) return {attribute_dict(in, object)};
  if (instance.payload.is_bound())
    if (auto data = builtins::data_attribute(instance.payload, name)) return {*data};
  if (may_be_shadowed || is_dunder(name)) return Found::perhaps();
  if (const Value hook = special_method(in, object, TSENSOR_NAME("__getattr__")); hook.is_bound())
    if (Found found = ask_getattr(in, hook, name); found.value.is_bound()) return found;
  if (type.lookup(TSENSOR_NAME("__getattribute__")) != nullptr) return Found::perhaps();
  return has_unknown_members(type) || instance.payload.is_bound() ? Found::perhaps() : Found();
}

Found class_attribute(Interpreter& in, const Value& object, Class& type, Name name) {
  if (name == "__name__" || name == "__qualname__") return {string_of_name(type.name)};
  if (const Value* member = type.lookup(name)) {
    const bool is_class_method = member->as<Function>() != nullptr &&
                                 (name == "__init_subclass__" || name == "__class_getitem__");
    return {is_class_method ? Value(make<BoundMethod>(object, *member))
                            : bind_member(in, *member, Value(), object)};
  }
  if (name == "__mro__" && !type.has_unknown_base) {
    Values order{object};
    order.insert(order.end(), type.ancestors.begin(), type.ancestors.end());
    return {Value::tuple(std::move(order))};
  }
  const bool is_protocol_method = name == "__call__" || name == "__iter__" || name == "__len__";
  if (is_protocol_method && !type.has_unknown_base && !type.is_builtin) return {};
  return has_unknown_members(type) || type.is_builtin || is_dunder(name) ? Found::perhaps()
                                                                         : Found();
}

Found super_attribute(Interpreter& in, const Super& proxy, Name name) {
  const auto* instance = proxy.self.as<Instance>();
  auto* named = proxy.self.as<Class>();
  const Ref<Class> type = instance != nullptr ? instance->type
                          : named != nullptr  ? Ref(named)
                                              : proxy.after;
  if (proxy.self.is_unknown()) return Found::perhaps();
  bool is_past = type.get() == proxy.after.get();
  for (const Ref<Class>& ancestor : type->ancestors) {
    const Value* member = is_past ? ancestor->attributes.find(name) : nullptr;
    is_past = is_past || ancestor.get() == proxy.after.get();
    if (member == nullptr) continue;
    if (name == "__new__") return {*member};
    if (ancestor->is_builtin && type->has_unknown_base && name != "__setattr__") break;
    if (name == "__init_subclass__" && member->as<Descriptor>() == nullptr)
      return {make<BoundMethod>(proxy.self, *member)};
    return {bind_member(in, *member, named != nullptr ? Value() : proxy.self, type)};
  }
  return Found::perhaps();
}

Found function_attribute(Function& function, Name name) {
  if (const Value* own = function.attributes.find(name)) return {*own};
  if (name == "__name__" || name == "__qualname__") return {string_of_name(function.code.name)};
  if (name == "__call__") return {&function};
  return Found::perhaps();
}

Found builtin_attribute(Interpreter& in, const Value& object, Name name) {
  if (auto data = builtins::data_attribute(object, name)) return {*data};
  const Value type = type_of(in, object);
  if (type.as<Class>() == nullptr) return Found::perhaps();
  if (name == "__class__") return {type};
  const auto* tuple = object.as<Tuple>();
  if (object.as<OpenShape>() != nullptr || (tuple != nullptr && tuple->shape_of)) {
    const Value method = model_attribute(in, *model_module(in, "_shapes"), name);
    if (method.is_bound()) return {bind_member(in, method, object, type)};
    if (tuple == nullptr || tuple->shape_of == Library::TensorFlow) return Found::perhaps();
  }
  // In TensorFlow 1 a size is an object, which holds its number.
  if (name == "value" && object.is_measured() && in.loaded.modules.contains("tensorflow"))
    return Found::perhaps();
  if (const Value* member = type.as<Class>()->lookup(name))
    return {bind_member(in, *member, object, type)};
  if (is_dunder(name)) {
    const bool asks_for_container =
        name == "__len__" || name == "__iter__" || name == "__getitem__";
    const bool is_container = builtins::length(object).has_value();
    if (asks_for_container && object.as<Iterator>() == nullptr)
      return is_container ? Found{Value::unknown()} : Found();
    return Found::perhaps();
  }
  return {};
}

Found look_up(Interpreter& in, const Value& object, Name name) {
  const auto or_perhaps = [](Value value) {
    return value.is_bound() ? Found{std::move(value)} : Found::perhaps();
  };
  if (object.is_unknown()) return {unknown_attribute(in, object, name), false};
  if (object.is(Value::Tag::DType)) return or_perhaps(dtype_attribute(in, object, name));
  if (!object.is(Value::Tag::Object)) return builtin_attribute(in, object, name);
  switch (object.object()->kind()) {
    case ObjectKind::Instance:
      return instance_attribute(in, object, *object.as<Instance>(), name);
    case ObjectKind::Tensor: {
      Found found = or_perhaps(tensor_attribute(in, object, name));
      if (!found.is_certain && lacks_foreign_attribute(in, object, name)) return {};
      if (!found.is_certain)
        note_unmodelled(in, fmt::format("{}.{}", type_name(in, object), name.text()));
      return found;
    }
    case ObjectKind::Module: {
      Module& module = *object.as<Module>();
      if (name == "__dict__") return {globals_view(in, module)};
      ModuleMember member = module_member(in, module, name);
      if (member.value.is_bound()) return {std::move(member.value), member.is_certain};
      note_unmodelled(in, fmt::format("{}.{}", module.name, name.text()));
      return member.is_certain ? Found() : Found::perhaps();
    }
    case ObjectKind::Class:
      return class_attribute(in, object, *object.as<Class>(), name);
    case ObjectKind::Super:
      return super_attribute(in, *object.as<Super>(), name);
    case ObjectKind::Function:
      return function_attribute(*object.as<Function>(), name);
    case ObjectKind::BoundMethod:
      if (name == "__self__") return {object.as<BoundMethod>()->self};
      if (name == "__func__") return {object.as<BoundMethod>()->function};
      return name == "__call__" ? Found{object}
                                : look_up(in, object.as<BoundMethod>()->function, name);
    case ObjectKind::Native:
      return Found::perhaps();
    case ObjectKind::Descriptor: {
      if (name == "fget" || name == "__func__") return {object.as<Descriptor>()->function};
      Found found = builtin_attribute(in, object, name);
      return found.value.is_bound() ? found : Found::perhaps();
    }
    default:
      return builtin_attribute(in, object, name);
  }
}

}  // namespace

Value bind_member(Interpreter& in, const Value& member, const Value& self, const Value& type) {
  if (const auto* descriptor = member.as<Descriptor>()) {
    if (descriptor->flavor == Descriptor::Flavor::Static) return descriptor->function;
    if (descriptor->flavor == Descriptor::Flavor::ClassMethod)
      return make<BoundMethod>(type, descriptor->function);
    return self.is_bound() ? call(in, descriptor->function, Values{self}) : member;
  }
  const auto* native = member.as<Native>();
  if (member.as<Function>() != nullptr || (native != nullptr && native->is_method))
    return self.is_bound() ? make<BoundMethod>(self, member) : member;
  if (member.as<Instance>() == nullptr) return member;
  return call_special(in, member, TSENSOR_NAME("__get__"),
                      {self.is_bound() ? self : Value::none(), type})
      .value_or(member);
}

Value special_method(Interpreter& in, const Value& object, Name name) {
  const auto* instance = object.as<Instance>();
  const Value* member = instance != nullptr ? instance->type->lookup(name) : nullptr;
  if (member == nullptr || member->is_none()) return {};
  // A builtin type's own method is the default behaviour, unless a class gave it another name.
  const auto* native = member->as<Native>();
  if (native != nullptr && (native->function == nullptr || name == native->function->name))
    return {};
  return bind_member(in, *member, object, instance->type);
}

std::optional<Value> call_special(Interpreter& in, const Value& object, Name name,
                                  Values arguments) {
  const Value method = special_method(in, object, name);
  if (!method.is_bound()) return std::nullopt;
  return call(in, method, std::move(arguments));
}

std::optional<Value> find_attribute(Interpreter& in, const Value& object, Name name) {
  Found found = look_up(in, object, name);
  if (!found.value.is_bound()) return std::nullopt;
  return found.is_certain || object.is_unknown() ? std::move(found.value) : Value::unknown();
}

Truth has_attribute(Interpreter& in, const Value& object, Name name) {
  const Scoped muted(in.muted, in.muted + 1);
  const Found found = look_up(in, object, name);
  return found.is_certain ? truth_of(found.value.is_bound()) : Truth::Unknown;
}

Value get_attribute(Interpreter& in, const Value& object, Name name) {
  Found found = look_up(in, object, name);
  const auto* instance = object.as<Instance>();
  const bool is_named_tuple = instance != nullptr && !found.is_certain &&
                              !instance->attributes.is_open && !instance->type->has_unknown_base &&
                              instance->attributes.entry(name) == nullptr &&
                              instance->type->lookup(TSENSOR_NAME("__getattr__")) == nullptr;
  if ((is_named_tuple || !found.value.is_bound()) && is_tensor_name(name))
    refuse_container_of_tensors(in, object, fmt::format("has no .{}", name.text()),
                                "AttributeError");
  if (found.value.is_bound()) return std::move(found.value);
  refuse_foreign_attribute(in, object, name);
  // The builtin types lack a few rare methods.
  const bool is_certain = object.is_none() || object.as<Instance>() != nullptr ||
                          object.as<Class>() != nullptr || is_tensor_name(name);
  if (!is_certain) return Value::unknown();
  throw PythonError{"AttributeError", fmt::format("'{}' object has no attribute '{}'",
                                                  type_name(in, object), name.text())};
}

void store_attribute_plainly(Interpreter& in, const Value& object, Name name, Value value) {
  if (auto* instance = object.as<Instance>()) {
    const Value* member = instance->type->lookup(name);
    if (const Descriptor* property = property_in(member)) {
      // A deleter is not kept, so what it does is not known.
      if (!value.is_bound()) return forget(in, object);
      if (property->setter.is_bound()) call(in, property->setter, {object, std::move(value)});
      return;
    }
    if (member != nullptr && value.is_bound() &&
        call_special(in, *member, TSENSOR_NAME("__set__"), {object, value}))
      return;
    if (name == "__dict__" || name == "__class__") return forget(in, object);
    if (!instance->type->is_model && value.is_bound())
      value = check_field(in, *instance, name, value);
    return instance->set(name, std::move(value));
  }
  if (auto* module = object.as<Module>())
    return store_module_member(in, *module, name, std::move(value));
  if (object.as<TensorObject>() != nullptr)
    return set_tensor_attribute(in, object, name, std::move(value));
  if (auto* type = object.as<Class>(); type != nullptr && !type->is_builtin)
    return type->set(name, std::move(value));
  if (auto* function = object.as<Function>()) return function->set(name, std::move(value));
  if (object.is_unknown()) store_unknown_attribute(in, object, name, value);
}

void set_attribute(Interpreter& in, const Value& object, Name name, Value value) {
  const Value hook = special_method(in, object, TSENSOR_NAME("__setattr__"));
  if (!hook.is_bound()) return store_attribute_plainly(in, object, name, std::move(value));
  call(in, hook, {string_of_name(name), std::move(value)});
}

void delete_attribute(Interpreter& in, const Value& object, Name name) {
  if (!call_special(in, object, TSENSOR_NAME("__delattr__"), {string_of_name(name)}))
    store_attribute_plainly(in, object, name, Value());
}

}  // namespace tsensor
