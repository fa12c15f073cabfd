#include <algorithm>

#include "interpreter/modules/modules.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/python/object_model.hpp"
#include "interpreter/tensors/tensors.hpp"

namespace tsensor {
namespace {

constexpr std::string_view kBuiltinTypes[] = {
    "object",    "type",     "int",      "float",     "bool",         "complex",
    "str",       "bytes",    "list",     "tuple",     "dict",         "set",
    "frozenset", "range",    "slice",    "property",  "staticmethod", "classmethod",
    "super",     "NoneType", "function", "generator", "module"};

/// The builtin type whose value an instance of `type` wraps, if any.
const Class* payload_type(const Class& type) {
  if (type.is_builtin) return type.name != "object" ? &type : nullptr;
  for (const Ref<Class>& ancestor : type.ancestors)
    if (ancestor->is_builtin && ancestor->name != "object") return ancestor.get();
  return nullptr;
}

Value construct_builtin(Interpreter& in, const Class& type, Arguments arguments) {
  const NativeFunction* make_value = NativeFamily::find(type.name.text(), "__new__");
  if (make_value == nullptr) return Value::unknown();
  return call(in, make<Native>(make_value, false), std::move(arguments));
}

/// `object.__new__(cls, ...)`, and the same for each builtin type.
Value new_instance(Interpreter& in, Arguments& arguments) {
  auto* type = arguments[0].as<Class>();
  if (type == nullptr) return Value::unknown();
  arguments.positional.erase(arguments.positional.begin());
  const Class* base = payload_type(*type);
  if (base == type) return construct_builtin(in, *base, std::move(arguments));
  const Ref<Instance> instance = make<Instance>(type);
  instance->built_at = user_place(in);
  if (base == nullptr) return instance;
  const bool is_filled_by_init = base->attributes.find(TSENSOR_NAME("__init__")) != nullptr;
  instance->payload =
      construct_builtin(in, *base, is_filled_by_init ? Arguments() : std::move(arguments));
  return instance;
}

Name name_argument(const Value& value) {
  const auto* text = value.as<Str>();
  if (text == nullptr) throw CannotTell{};
  return Name(text->text);
}

Value set_plainly(Interpreter& in, Arguments& arguments) {
  if (arguments[1].as<Str>() == nullptr) forget(in, arguments[0]);
  store_attribute_plainly(in, arguments[0], name_argument(arguments[1]), arguments[2]);
  return Value::none();
}

Value delete_plainly(Interpreter& in, Arguments& arguments) {
  store_attribute_plainly(in, arguments[0], name_argument(arguments[1]), Value());
  return Value::none();
}

Value new_type(Interpreter& in, Arguments& arguments) {
  if (arguments.size() == 1) return type_of(in, arguments[0]);
  return call(in, model_member(in, "builtins", TSENSOR_NAME("_new_type")), std::move(arguments));
}

Value new_super(Interpreter& in, Arguments& arguments) {
  if (arguments.size() == 2) {
    auto* after = arguments[0].as<Class>();
    return after != nullptr ? Value(make<Super>(after, arguments[1])) : Value::unknown();
  }
  for (const Frame* frame = in.activation->frame.get(); frame->parent; frame = frame->parent.get())
    if (frame->parent->defined_class && !frame->slots.empty() && frame->slots[0].is_bound())
      return make<Super>(frame->parent->defined_class, frame->slots[0]);
  return Value::unknown();
}

template <Descriptor::Flavor kFlavor>
Value new_descriptor(Interpreter& /*in*/, Arguments& arguments) {
  const Value* getter = arguments.find(0, "fget");
  const Value* setter = arguments.find(1, "fset");
  return make<Descriptor>(kFlavor, getter != nullptr ? *getter : Value::unknown(),
                          setter != nullptr && !setter->is_none() ? *setter : Value());
}

Value with_setter(Interpreter& /*in*/, Arguments& arguments) {
  const auto* property = arguments[0].as<Descriptor>();
  if (property == nullptr) return Value::unknown();
  return make<Descriptor>(property->flavor, property->function, arguments[1]);
}

Value do_nothing(Interpreter& /*in*/, Arguments& /*arguments*/) { return Value::none(); }

constexpr NativeFunction kNewInstance{"__new__", new_instance};
constexpr NativeFunction kObjectMethods[] = {{"__init__", do_nothing},
                                             {"__init_subclass__", do_nothing},
                                             {"__setattr__", set_plainly},
                                             {"__delattr__", delete_plainly}};
constexpr NativeFunction kTypeMethods[] = {{"__new__", new_type}};
constexpr NativeFunction kSuperMethods[] = {{"__new__", new_super}};
constexpr NativeFunction kPropertyMethods[] = {
    {"__new__", new_descriptor<Descriptor::Flavor::Property>},
    {"setter", with_setter},
    {"deleter", [](Interpreter& /*in*/, Arguments& arguments) { return arguments[0]; }}};
constexpr NativeFunction kStaticMethods[] = {
    {"__new__", new_descriptor<Descriptor::Flavor::Static>}};
constexpr NativeFunction kClassMethods[] = {
    {"__new__", new_descriptor<Descriptor::Flavor::ClassMethod>}};
const NativeFamily kClassesFamilies[] = {
    {"object", kObjectMethods},       {"type", kTypeMethods},
    {"super", kSuperMethods},         {"property", kPropertyMethods},
    {"staticmethod", kStaticMethods}, {"classmethod", kClassMethods}};

Ref<Class> make_builtin_class(Interpreter& in, Name name) {
  const Heap::OutsideBranches outside(in.heap);
  const bool is_object = name == "object";
  Ref<Class> type =
      is_object ? make<Class>(name)
                : make_class(in, name,
                             name == "bool" ? Values{builtin_class(in, Name("int"))} : Values());
  type->is_builtin = true;
  for (const NativeFunction* function : NativeFamily::owned_by(name.text())) {
    const Ref<Native> native = make<Native>(function, !function->name.starts_with("from"));
    native->keeps_receiver = is_object;
    type->attributes.set(Name(function->name), native);
  }
  type->attributes.set(TSENSOR_NAME("__new__"), make<Native>(&kNewInstance, false));
  in.loaded.builtin_classes.emplace(name, type);
  return type;
}

/// Calls the `__init_subclass__` that `type` inherits.
void announce(Interpreter& in, const Ref<Class>& type, Arguments keywords) {
  for (const Ref<Class>& ancestor : type->ancestors) {
    const Value* hook = ancestor->attributes.find(TSENSOR_NAME("__init_subclass__"));
    if (hook == nullptr) continue;
    keywords.positional = {type};
    call(in, *hook, std::move(keywords));
    return;
  }
}

}  // namespace

bool is_builtin_type(std::string_view name) {
  return std::find(std::begin(kBuiltinTypes), std::end(kBuiltinTypes), name) !=
         std::end(kBuiltinTypes);
}

Ref<Class> builtin_class(Interpreter& in, Name name) {
  if (const auto found = in.loaded.builtin_classes.find(name);
      found != in.loaded.builtin_classes.end())
    return found->second;
  if (is_builtin_type(name.text())) return make_builtin_class(in, name);
  auto* modelled = builtin_value(in, name).as<Class>();
  return modelled != nullptr ? Ref(modelled) : make_builtin_class(in, name);
}

Ref<Class> make_class(Interpreter& in, Name name, const Values& bases) {
  Ref<Class> type = make<Class>(name);
  // Keeping each ancestor's last occurrence puts every class before its own bases.
  const auto add = [&](const Ref<Class>& ancestor) {
    std::erase_if(type->ancestors,
                  [&](const Ref<Class>& each) { return each.get() == ancestor.get(); });
    type->ancestors.push_back(ancestor);
  };
  for (const Value& value : bases) {
    auto* base = value.as<Class>();
    type->has_unknown_base = type->has_unknown_base || base == nullptr || base->has_unknown_base;
    if (base == nullptr) continue;
    add(base);
    for (const Ref<Class>& ancestor : base->ancestors) add(ancestor);
  }
  add(builtin_class(in, TSENSOR_NAME("object")));
  return type;
}

Value define_class(Activation& act, const Node& statement) {
  Interpreter& in = act.in;
  const Code& code = *statement.code;
  Values bases;
  Arguments keywords;
  for (const Node* node : statement[1].children) {
    if (node->kind != NodeKind::Keyword) {
      bases.push_back(evaluate(act, *node));
    } else if (Value value = evaluate(act, (*node)[0]); node->name != "metaclass") {
      keywords.keywords.emplace_back(node->name, std::move(value));
    } else if (value.as<Class>() == nullptr || !value.as<Class>()->is_model) {
      // A metaclass may change anything about the class.
      bases.push_back(Value::unknown());
    } else if (!act.is_model) {
      // The only metaclass that is modelled is `abc.ABCMeta`.
      bases.push_back(model_member(in, "abc", TSENSOR_NAME("ABC")));
    }
  }
  const Ref<Class> type = make_class(in, code.name, bases);
  const Ref<Frame> frame = make<Frame>(code, act.frame, act.frame->module);
  type->is_model = act.is_model;
  type->code = &code;
  type->frame = frame;
  act.node = &statement;
  enter_function(in, frame);
  frame->defined_class = type;
  for (std::size_t slot = 0; slot < code.slots.size(); ++slot)
    if (frame->slots[slot].is_bound())
      type->attributes.set(code.slots[slot], force(in, frame->slots[slot]));
  for (std::size_t slot = 0; slot < code.slots.size() && !act.is_model; ++slot)
    call_special(in, Value(frame->slots[slot]), TSENSOR_NAME("__set_name__"),
                 {type, Value::string(std::string(code.slots[slot].text()))});
  announce(in, type, std::move(keywords));
  if (code.file == in.loaded.main_source && in.coverage.defined_classes.insert(&code).second)
    in.coverage.classes.push_back(type);
  return type;
}

Value instantiate(Interpreter& in, const Ref<Class>& type, Arguments arguments) {
  if (type->is_builtin && type->name != "object")
    return construct_builtin(in, *type, std::move(arguments));
  if (const Value* convert = type->lookup(TSENSOR_NAME("__class_call__")))
    return call(in, bind_member(in, *convert, Value(), type), std::move(arguments));
  const Value* create = type->lookup(TSENSOR_NAME("__new__"));
  const bool is_plain = create->as<Native>() != nullptr && payload_type(*type) == nullptr;
  Arguments creation = is_plain ? Arguments() : arguments;
  creation.positional.insert(creation.positional.begin(), type);
  Value object = call(in, *create, std::move(creation));
  auto* instance = object.as<Instance>();
  if (instance == nullptr || !instance->type->derives_from(*type)) return object;

  const Value initialise = *instance->type->lookup(TSENSOR_NAME("__init__"));
  if (initialise.as<Native>() != nullptr && type->has_unknown_base) {
    // What is passed to such a constructor is usually kept as it is, like a dataclass's fields.
    for (const auto& [name, value] : arguments.keywords) instance->set(name, value);
    return object;
  }
  const Value outcome = call(in, bind_member(in, initialise, object, type), std::move(arguments));
  // A constructor that was not followed to its end may have left attributes out.
  if (outcome.is_unknown()) {
    instance->will_write();
    instance->attributes.is_open = true;
    if (type->is_model) return Value::unknown();
  }
  return object;
}

}  // namespace tsensor
