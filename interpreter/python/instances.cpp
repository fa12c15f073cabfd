// Making instances, and the builtin classes that every other one rests on: `object` and `type`.
#include <algorithm>

#include "interpreter/memo/call_memo.hpp"
#include "interpreter/modules/modules.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/object_model.hpp"
#include "interpreter/tensors/networks.hpp"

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

void refuse_if_abstract(const Class& type) {
  for (std::size_t position = 0; position <= type.ancestors.size(); ++position)
    for (const Namespace::Entry& entry : type.in_order(position).attributes.entries())
      if (const auto* method = entry.value.as<Function>();
          method != nullptr && type.lookup(entry.name) == &entry.value &&
          method->attributes.find(TSENSOR_NAME("__isabstractmethod__")) != nullptr)
        throw PythonError{"TypeError", fmt::format("Can't instantiate abstract class {} without an "
                                                   "implementation for abstract method '{}'",
                                                   type.name.text(), entry.name.text())};
}

/// `object.__new__(cls, ...)`, and the same for each builtin type.
Value new_instance(Interpreter& in, Arguments& arguments) {
  const Ref<Class> type = arguments[0].as<Class>();
  if (!type) return Value::unknown();
  arguments.positional.erase(arguments.positional.begin());
  const Class* base = payload_type(*type);
  if (base != nullptr && base->name == "type" && arguments.size() == 3)
    return new_class_from(in, *type, std::move(arguments));
  if (base == type.get()) return construct_builtin(in, *base, std::move(arguments));
  const Ref<Instance> instance = make<Instance>(type);
  instance->built_at = user_place(in);
  if (base == nullptr) return instance;
  const bool is_filled_by_init = base->attributes.find(TSENSOR_NAME("__init__")) != nullptr;
  instance->payload =
      construct_builtin(in, *base, is_filled_by_init ? Arguments() : std::move(arguments));
  return instance;
}

void initialise(Interpreter& in, const Value& object, Class& type, Arguments arguments) {
  const Member member = find_member(type, TSENSOR_NAME("__init__"));
  auto* instance = object.as<Instance>();
  if (member.value->as<Native>() != nullptr && type.has_unknown_base && instance != nullptr) {
    // What is passed to such a constructor is usually kept as it is, like a dataclass's fields.
    for (const auto& [name, value] : arguments.keywords) instance->set(name, value);
    return;
  }
  const Value outcome = call(in, bind_member(in, member, object, &type), std::move(arguments));
  // A constructor that was not followed to its end may have left attributes out.
  if (!outcome.is_unknown()) return;
  auto& holder = static_cast<AttributeHolder&>(*object.object());
  holder.will_write();
  holder.attributes.is_open = true;
}

/// `type.__call__(type, ...)`.
Value create_and_initialise(Interpreter& in, const Ref<Class>& type, Arguments arguments) {
  const Value create = *type->lookup(TSENSOR_NAME("__new__"));
  const bool is_plain = create.as<Native>() != nullptr && payload_type(*type) == nullptr;
  Arguments creation = is_plain ? Arguments() : arguments;
  creation.positional.insert(creation.positional.begin(), type);
  Value object = call(in, create, std::move(creation));
  const Ref<Class> actual = defining_class(object);
  if (!actual || !actual->derives_from(*type)) return object;
  initialise(in, object, *actual, std::move(arguments));
  const auto* instance = object.as<Instance>();
  if (instance == nullptr) return object;
  if (NetworkLog* log = NetworkLog::current()) log->note_built(in, *instance);
  if (type->is_model) return instance->attributes.is_open ? Value::unknown() : object;
  if (type->lookup(TSENSOR_NAME("__del__")) != nullptr) finalize_when_dropped(in, object);
  return object;
}

Value get_plainly(Interpreter& in, Arguments& arguments) {
  const auto* name = unwrapped(arguments[1]).as<Str>();
  return name != nullptr ? get_attribute_plainly(in, arguments[0], Name(name->text))
                         : get_any_attribute(in, arguments[0]);
}

Value store_plainly(Interpreter& in, const Arguments& arguments, const Value& value) {
  if (const auto* name = unwrapped(arguments[1]).as<Str>())
    store_attribute_plainly(in, arguments[0], Name(name->text), value);
  else
    store_any_attribute(in, arguments[0], value);
  return Value::none();
}

Value new_type(Interpreter& in, Arguments& arguments) {
  if (arguments.size() == 1) return type_of(in, arguments[0]);
  return create_and_initialise(in, builtin_class(in, TSENSOR_NAME("type")), std::move(arguments));
}

Value call_type(Interpreter& in, Arguments& arguments) {
  const Ref<Class> type = arguments[0].as<Class>();
  if (!type) return Value::unknown();
  arguments.positional.erase(arguments.positional.begin());
  return create_and_initialise(in, type, std::move(arguments));
}

Value list_resolution_order(Interpreter& in, Arguments& arguments) {
  return collect(in, get_attribute(in, arguments[0], TSENSOR_NAME("__mro__")));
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

Value do_nothing(Interpreter& /*in*/, Arguments& /*arguments*/) { return Value::none(); }

constexpr NativeFunction kNewInstance{"__new__", new_instance};
constexpr NativeFunction kObjectMethods[] = {
    {"__init__", do_nothing},
    {"__init_subclass__", do_nothing},
    {"__getattribute__", get_plainly},
    {"__setattr__",
     [](Interpreter& in, Arguments& given) { return store_plainly(in, given, given[2]); }},
    {"__delattr__",
     [](Interpreter& in, Arguments& given) { return store_plainly(in, given, Value()); }}};
constexpr NativeFunction kTypeMethods[] = {
    {"__new__", new_type},
    {"__call__", call_type},
    {"__prepare__", [](Interpreter& /*in*/, Arguments& /*given*/) { return Value(make<Dict>()); }},
    {"mro", list_resolution_order}};
constexpr NativeFunction kSuperMethods[] = {{"__new__", new_super}};
const NativeFamily kInstancesFamilies[] = {
    {"object", kObjectMethods}, {"type", kTypeMethods}, {"super", kSuperMethods}};

Ref<Class> make_builtin_class(Interpreter& in, Name name) {
  const Heap::OutsideBranches outside(in.heap);
  const bool is_object = name == "object";
  Ref<Class> type =
      is_object ? make<Class>(name)
                : make_class(in, name,
                             name == "bool" ? Values{builtin_class(in, Name("int"))} : Values());
  type->is_builtin = true;
  const bool is_descriptor = name == "property" || name == "staticmethod" || name == "classmethod";
  for (const NativeFunction* function : NativeFamily::owned_by(name.text())) {
    const Ref<Native> native = make<Native>(function, !function->name.starts_with("from"));
    const bool is_in_place =
        function->name == "__iadd__" || function->name == "__imul__" || function->name == "__ior__";
    native->keeps_receiver = is_object || is_descriptor || is_in_place;
    type->attributes.set(Name(function->name), native);
  }
  type->attributes.set(TSENSOR_NAME("__new__"), make<Native>(&kNewInstance, false));
  in.loaded.builtin_classes.emplace(name, type);
  return type;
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

Value instantiate(Interpreter& in, const Ref<Class>& type, Arguments arguments) {
  if (type->is_builtin && type->name != "object")
    return construct_builtin(in, *type, std::move(arguments));
  if (type->metaclass) {
    if (const Value hook = special_method(in, type, TSENSOR_NAME("__call__")); hook.is_bound())
      return call(in, hook, std::move(arguments));
    // The checker builds abstract layers itself, to follow their other methods.
    if (in.options.is_running && !type->has_unknown_base &&
        is_instance(in, type, model_member(in, "abc", TSENSOR_NAME("ABCMeta"))) == Truth::Yes)
      refuse_if_abstract(*type);
  }
  return instantiate_or_recall(
      in, *type, arguments, [&] { return create_and_initialise(in, type, std::move(arguments)); });
}

}  // namespace tsensor
