// Variables as data: `globals()`, `locals()` and a module's `__dict__`.
#include <algorithm>

#include "interpreter/modules/loader.hpp"
#include "interpreter/modules/modules.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/builtins/support.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/values/losses.hpp"

namespace tsensor {
namespace {

/// Whoever binds `np` or `Linear` again, binds it to the same thing.
bool is_imported_thing(const Value& value) {
  if (const auto* function = value.as<Function>())
    return function->module().is_model && function->parent->code.kind == Code::Kind::Module;
  if (const auto* type = value.as<Class>()) return type->is_model;
  return value.as<Module>() != nullptr || value.as<Native>() != nullptr;
}

bool mentions_super(const Node* node) {
  return node != nullptr && ((node->kind == NodeKind::Variable && node->name == "super") ||
                             std::ranges::any_of(node->children, mentions_super));
}

Module& namespace_argument(Interpreter& in, const Arguments& arguments) {
  auto* module = arguments[0].as<Module>();
  if (module == nullptr) throw CannotTell{};
  in.recordings.spoil();
  if (!module->is_model) loader(in).catch_up(*module);
  return *module;
}

Name name_argument(Interpreter& in, const Arguments& arguments) {
  return Name(builtins::text_of(in, arguments[1]));
}

Value variable_of(Interpreter& in, Module& module, Name name) {
  return module.is_model ? exported_attribute(in, module, name) : own_global(in, module, name);
}

bool is_fully_listed(const Module& module) {
  return !module.is_model && !module.attributes.is_open && module.star_imports.empty() &&
         !module.enclosing;
}

Value has_global(Interpreter& in, Arguments& arguments) {
  Module& module = namespace_argument(in, arguments);
  const Name name = name_argument(in, arguments);
  if (!variable_of(in, module, name).is_bound())
    return Value::boolean(
        is_fully_listed(module) && !name.text().starts_with("__") ? Truth::No : Truth::Unknown);
  const Namespace::Entry* entry = module.attributes.entry(name);
  return Value::boolean(entry != nullptr && entry->is_optional ? Truth::Unknown : Truth::Yes);
}

Value get_global(Interpreter& in, Arguments& arguments) {
  const Value value =
      variable_of(in, namespace_argument(in, arguments), name_argument(in, arguments));
  return value.is_bound() ? value : Value::unknown();
}

/// Without a value, it deletes.
Value set_global(Interpreter& in, Arguments& arguments) {
  Module& module = namespace_argument(in, arguments);
  if (const auto* name = unwrapped(arguments[1]).as<Str>()) {
    store_module_member(in, module, Name(name->text),
                        arguments.size() > 2 ? arguments[2] : Value());
  } else if (!module.is_model) {
    forget_globals(in, module, Rebinding::AnyName);
    note_unmodelled(in, "the name of the global variable that is set");
  }
  return Value::none();
}

Value global_names(Interpreter& in, Arguments& arguments) {
  const Module& module = namespace_argument(in, arguments);
  const Ref<List> names = make<List>();
  bool is_open = !is_fully_listed(module);
  for (const Namespace::Entry& entry : module.attributes.entries()) {
    if (module.is_model || !entry.value.is_bound()) continue;
    is_open = is_open || entry.is_optional;
    if (!entry.is_optional) names->append(Value::string(std::string(entry.name.text())));
  }
  if (is_open) names->append_any(builtins::unknown_text());
  return names;
}

constexpr NativeFunction kNamespaceIntrinsics[] = {{"has_global", has_global},
                                                   {"get_global", get_global},
                                                   {"set_global", set_global},
                                                   {"global_names", global_names}};
constexpr NativeFunction kNamespaceBuiltins[] = {
    {"globals",
     [](Interpreter& in, Arguments&) { return globals_view(in, *in.activation->frame->module); }},
    {"locals", [](Interpreter& in, Arguments&) { return locals_view(in); }}};
const NativeFamily kNamespaceFamilies[] = {{"op", kNamespaceIntrinsics},
                                           {"builtins", kNamespaceBuiltins}};

}  // namespace

void forget_globals(Interpreter& in, Module& module, Rebinding rebinding) {
  module.will_write();
  module.attributes.is_open = true;
  note_opened(module);
  for (const Namespace::Entry& entry : std::vector(module.attributes.entries())) {
    const bool is_spared =
        entry.name.text().starts_with(rebinding == Rebinding::PublicNames ? "_" : "__");
    if (is_spared || !entry.value.is_bound() || is_imported_thing(entry.value)) continue;
    if (rebinding == Rebinding::AnyCode) forget(in, entry.value);
    lose(entry.value);
    module.attributes.set(entry.name, Value::unknown(), entry.is_optional);
  }
}

Value globals_view(Interpreter& in, Module& module) {
  return call(in, model_member(in, "_namespaces", TSENSOR_NAME("Globals")), Values{&module});
}

Ref<Dict> local_variables(Interpreter& in, const Frame& frame) {
  const bool is_inlined = frame.code.kind == Code::Kind::Comprehension;
  Ref<Dict> variables = is_inlined ? local_variables(in, *frame.parent) : make<Dict>();
  // A comprehension's first slot holds what it iterates over.
  for (std::size_t slot = is_inlined ? 1 : 0; slot < frame.slots.size(); ++slot)
    if (frame.slots[slot].is_bound())
      variables->set(Value::string(std::string(frame.code.slots[slot].text())),
                     force(in, frame.slots[slot]));
  // Up to Python 3.12 these are kept for later calls of `eval` and `locals`; from 3.13 they are
  // not.
  const auto added = in.loaded.bound_by_exec.find(&frame.code);
  if (added == in.loaded.bound_by_exec.end()) return variables;
  for (const Name name : added->second) {
    const Value key = Value::string(std::string(name.text()));
    if (name.empty()) variables->open();
    if (!name.empty() && variables->find(key) == nullptr) variables->set(key, Value::unknown());
  }
  return variables;
}

Value locals_view(Interpreter& in) {
  const Frame& frame = *in.activation->frame;
  if (frame.code.kind == Code::Kind::Module) return globals_view(in, *frame.module);
  if (frame.code.kind != Code::Kind::Function) return Value::unknown();
  const Ref<Dict> variables = local_variables(in, frame);
  const Frame* outer = frame.parent.get();
  if (outer->code.kind == Code::Kind::Class) {
    if (mentions_super(frame.code.body))
      variables->set(Value::string("__class__"),
                     outer->defined_class ? Value(outer->defined_class) : Value::unknown());
    outer = outer->parent.get();
  }
  // A closure has its free variables too, and a variable may be bound on only some of the paths.
  const auto others = std::span(frame.slots).subspan(frame.code.parameters.size());
  if (outer->code.kind != Code::Kind::Module || in.loaded.bound_by_exec.contains(&frame.code) ||
      std::ranges::any_of(others, &Value::is_bound))
    variables->open();
  return variables;
}

}  // namespace tsensor
