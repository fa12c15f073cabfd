#include "interpreter/tensors/module_members.hpp"

#include <algorithm>
#include <array>

#include "interpreter/paths/sites.hpp"
#include "interpreter/python/object_model.hpp"
#include "interpreter/tensors/look_alikes.hpp"
#include "interpreter/tensors/tensors.hpp"
#include "interpreter/values/alternatives.hpp"

namespace tsensor {
namespace {

const std::array<Name, 3>& member_registries() {
  static const std::array names = {Name("_module_names"), Name("_parameter_names"),
                                   Name("_buffer_names")};
  return names;
}

/// The names in a registry, or null unless all are known.
const Values* registered_names(const Instance& module, Name registry) {
  const Value* names = module.attributes.find(registry);
  if (names == nullptr && !module.attributes.is_open) names = module.inherited(registry);
  const auto* tuple = names != nullptr ? names->as<Tuple>() : nullptr;
  const auto is_text = [](const Value& name) { return name.as<Str>() != nullptr; };
  return tuple != nullptr && std::ranges::all_of(tuple->items, is_text) ? &tuple->items : nullptr;
}

bool spells(const Value& text, Name name) { return text.as<Str>()->name() == name; }

/// The registry that certainly has `name`; empty if there is none.
Name registry_with(const Instance& module, Name name) {
  // A name that was never set can only be among those that the class lists, which come first.
  const bool is_new = module.attributes.entry(name) == nullptr && !module.attributes.is_open;
  for (const Name registry : member_registries()) {
    const Values* names = registered_names(module, registry);
    if (names == nullptr) continue;
    const Value* listed = is_new ? module.inherited(registry) : nullptr;
    const auto* fixed = listed != nullptr ? listed->as<Tuple>() : nullptr;
    const std::size_t count = std::min(names->size(), fixed ? fixed->items.size() : SIZE_MAX);
    const auto is_it = [name](const Value& each) { return spells(each, name); };
    if (std::ranges::any_of(std::span(*names).first(count), is_it)) return registry;
  }
  return {};
}

bool may_be_any_member(const Value& value) {
  if (value.has_alternatives())
    return std::ranges::any_of(alternatives_of(value), [](const Alternative& each) {
      return may_be_any_member(each.value) || !registry_for(each.value).empty();
    });
  const auto* instance = value.as<Instance>();
  return value.is_unknown(Value::Sort::Any) || value.is_failed() ||
         (instance != nullptr && instance->type->has_unknown_base);
}

void unregister(Instance& module, Name name) {
  const Name registry = registry_with(module, name);
  if (registry.empty()) return;
  Values names = *registered_names(module, registry);
  std::erase_if(names, [name](const Value& each) { return spells(each, name); });
  module.set(registry, Value::tuple(std::move(names)));
}

/// A name keeps its place while it stays a member of the same kind.
void enrol(Instance& module, Name registry, Name name) {
  const Name previous = registry_with(module, name);
  if (previous == registry) return;
  unregister(module, name);
  const Values* known = registered_names(module, registry);
  const Value* old = module.attributes.find(name);
  if (known == nullptr || (previous.empty() && old != nullptr && may_be_any_member(*old)))
    return module.set(registry, Value::unknown());
  Values names = *known;
  names.push_back(Value::string(std::string(name.text())));
  module.set(registry, Value::tuple(std::move(names)));
}

bool calls_initialiser(const Node* node, const Node& before) {
  if (node == nullptr || node->span.begin >= before.span.begin) return false;
  return (node->kind == NodeKind::Attribute && node->name == TSENSOR_NAME("__init__")) ||
         std::ranges::any_of(node->children,
                             [&](const Node* child) { return calls_initialiser(child, before); });
}

/// Whether `Module.__init__`, which sets `training`, has certainly not run. The models of the
/// other layers do without it, and a call of an initialiser may not have been followed.
bool is_uninitialised(const Interpreter& in, const Instance& module) {
  if (module.attributes.entry(TSENSOR_NAME("training")) != nullptr || in.activation->is_model ||
      module.attributes.is_open || module.type->has_unknown_base || module.type->is_model)
    return false;
  const auto is_library_layer = [](const Ref<Class>& type) {
    return type->is_model && type->name != "Module" &&
           type->lookup(TSENSOR_NAME("__registry__")) != nullptr;
  };
  const Activation& act = *in.activation;
  return act.frame->code.name == "__init__" &&
         std::ranges::none_of(module.type->ancestors, is_library_layer) &&
         !calls_initialiser(act.frame->code.body, *act.node) &&
         (act.caller == nullptr || act.caller->frame->slots.empty() ||
          act.caller->frame->slots[0].as<Instance>() != &module);
}

/// Fails unless `value`, which is no member by its class, may take the place of one.
void require_fit(Interpreter& in, Name registry, Name name, const Value& value) {
  if (value.is_none() || value.has_alternatives() || may_be_any_member(value) ||
      in.activation->is_model)
    return;
  const Tensor* tensor = tensor_of(value);
  if (tensor != nullptr && !is_plain_tensor(value)) return;
  const bool is_torch = tensor != nullptr && tensor->library == Library::Torch;
  const std::string found = is_torch ? "a plain tensor" : with_article(in, value);
  std::string message;
  if (registry == TSENSOR_NAME("_module_names")) {
    message =
        fmt::format("{} is a submodule, so it takes a module or None, not {}", name.text(), found);
  } else if (registry == TSENSOR_NAME("_parameter_names")) {
    message = fmt::format(
        "{0} is a parameter, so it cannot take {1}; assign nn.Parameter(...), or "
        "a tensor to {0}.data",
        name.text(), found);
  } else if (!is_torch && value.as<Instance>() == nullptr) {
    message = fmt::format(
        "{} is a buffer, so it takes a tensor or None, not {}; torch.as_tensor "
        "converts it",
        name.text(), found);
  } else {
    return;
  }
  throw_failure(in, {Fault::InvalidType, std::move(message), std::nullopt, "TypeError"},
                Library::Torch);
}

/// `Module.__setattr__`.
Value assign_member(Interpreter& in, Arguments& arguments) {
  auto* module = arguments[0].as<Instance>();
  if (module == nullptr || arguments[1].as<Str>() == nullptr)
    return forget(in, arguments[0]), Value::none();
  const Name name = member_name(arguments[1]);
  const Value& value = arguments[2];
  const Name registry = registry_for(value);
  if (!registry.empty()) {
    // A property keeps the value wherever its setter does.
    const Value* inherited = module->inherited(name);
    if (inherited == nullptr || inherited->as<Descriptor>() == nullptr)
      enrol(*module, registry, name);
  } else if (const Value* old = module->attributes.find(name); old && !old->is_unknown()) {
    if (const Name current = registry_with(*module, name); !current.empty())
      require_fit(in, current, name, value);
  }
  store_attribute_plainly(in, arguments[0], name, value);
  if (registry.empty() || !is_uninitialised(in, *module)) return Value::none();
  // One report does for all of the module's members.
  module->set(TSENSOR_NAME("training"), Value::boolean(true));
  throw_failure(in,
                {Fault::InvalidType,
                 fmt::format("a module cannot hold {} yet; call super().__init__() first",
                             with_article(in, value)),
                 std::nullopt, "AttributeError"},
                Library::Torch);
}

constexpr NativeFunction kAssignMember{"assign_member", assign_member};

Value member_setter(Interpreter& /*in*/, Arguments& /*arguments*/) {
  const Ref<Native> method = make<Native>(&kAssignMember, true);
  method->keeps_receiver = true;
  return method;
}

Value register_member(Interpreter& in, Arguments& arguments) {
  auto* module = arguments[0].as<Instance>();
  if (module == nullptr || arguments[2].as<Str>() == nullptr)
    return forget(in, arguments[0]), Value::none();
  enrol(*module, member_name(arguments[1]), member_name(arguments[2]));
  module->set(member_name(arguments[2]), arguments[3]);
  return Value::none();
}

Value unregister_member(Interpreter& /*in*/, Arguments& arguments) {
  if (auto* module = arguments[0].as<Instance>()) unregister(*module, member_name(arguments[1]));
  return Value::none();
}

bool suits(const Value& value, Name registry) {
  const Name own = registry_for(value);
  return own == registry ||
         (own.empty() && registry == TSENSOR_NAME("_buffer_names") && tensor_of(value) != nullptr);
}

Members members_asked(const Arguments& arguments) {
  const auto* module = arguments[0].as<Instance>();
  if (module == nullptr) throw CannotTell{};
  return members_in(*module, member_name(arguments[1]));
}

Value members(Interpreter& /*in*/, Arguments& arguments) {
  const Members found = members_asked(arguments);
  const Ref<Dict> dict = make<Dict>();
  for (const Namespace::Entry* entry : found.entries)
    dict->set(Value::string(std::string(entry->name.text())), entry->value);
  if (!found.is_exact) dict->open();
  return dict;
}

Value possible_members(Interpreter& /*in*/, Arguments& arguments) {
  Values values;
  for (const Namespace::Entry* entry : members_asked(arguments).entries)
    if (!entry->value.is_none()) values.push_back(entry->value);
  return Value::list(std::move(values));
}

Value has_ordered_members(Interpreter& /*in*/, Arguments& arguments) {
  const auto* module = arguments[0].as<Instance>();
  return Value::boolean(module != nullptr && !module->attributes.is_open &&
                        registered_names(*module, member_name(arguments[1])) != nullptr);
}

Value may_be_parameter(Interpreter& /*in*/, Arguments& arguments) {
  const Value& value = arguments[0];
  return Value::boolean(may_be_any_member(value) ||
                        registry_for(value) == TSENSOR_NAME("_parameter_names") ||
                        (tensor_of(value) != nullptr && !is_plain_tensor(value)));
}

Value store_own(Interpreter& in, Arguments& arguments) {
  auto* module = arguments[0].as<Instance>();
  const auto* name = arguments[1].as<Str>();
  if (module == nullptr || name == nullptr) return forget(in, arguments[0]), Value::none();
  module->set(Name(name->text), arguments[2]);
  return Value::none();
}

constexpr NativeFunction kMemberIntrinsics[] = {{"store_own", store_own},
                                                {"may_be_parameter", may_be_parameter},
                                                {"member_setter", member_setter},
                                                {"register_member", register_member},
                                                {"unregister_member", unregister_member},
                                                {"members", members},
                                                {"possible_members", possible_members},
                                                {"has_ordered_members", has_ordered_members}};
const NativeFamily kMembersFamily("op", kMemberIntrinsics);

}  // namespace

Name member_name(const Value& text) {
  if (text.as<Str>() == nullptr) throw CannotTell{};
  return text.as<Str>()->name();
}

Name registry_for(const Value& value) {
  if (value.has_alternatives()) {
    const Alternatives alternatives = alternatives_of(value);
    const Name first = registry_for(alternatives.front().value);
    const auto agrees = [first](const Alternative& each) {
      return registry_for(each.value) == first;
    };
    return std::ranges::all_of(alternatives, agrees) ? first : Name();
  }
  const AttributeHolder* holder = value.as<Instance>();
  if (holder == nullptr) holder = value.as<TensorObject>();
  const Value* text = holder != nullptr ? holder->inherited(TSENSOR_NAME("__registry__")) : nullptr;
  return text != nullptr && text->as<Str>() != nullptr ? member_name(*text) : Name();
}

Members members_in(const Instance& module, Name registry) {
  const Values* names = registered_names(module, registry);
  Members members{.is_exact = names != nullptr && !module.attributes.is_open};
  for (const Value& name : names != nullptr ? std::span(*names) : std::span<const Value>()) {
    const Namespace::Entry* entry = module.attributes.entry(member_name(name));
    if (entry == nullptr || !entry->value.is_bound()) continue;
    members.entries.push_back(entry);
    members.is_exact = members.is_exact && !entry->is_optional;
  }
  for (const Namespace::Entry& entry : module.attributes.entries()) {
    const bool may_belong =
        may_be_any_member(entry.value) || (names == nullptr && suits(entry.value, registry));
    if (!may_belong || std::ranges::count(member_registries(), entry.name) > 0 ||
        !registry_with(module, entry.name).empty())
      continue;
    // It would have been registered when it was assigned.
    const auto is_later = [&entry](const Namespace::Entry* other) { return other > &entry; };
    members.entries.insert(std::ranges::find_if(members.entries, is_later), &entry);
    members.is_exact = false;
  }
  return members;
}

}  // namespace tsensor
