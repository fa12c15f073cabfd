#pragma once

#include "interpreter/interpreter.hpp"

/// Classes, their instances and their special methods.
namespace tsensor {

// classes.cpp

Value define_class(Activation& act, const Node& statement);
/// A class without members, of which no metaclass or base hears.
Ref<Class> make_class(Interpreter& in, Name name, const Values& bases);
/// `type.__new__(metaclass, name, bases, members, **options)`, less the first argument.
Value new_class_from(Interpreter& in, Class& metaclass, Arguments arguments);
/// `Outer.method.<locals>.name`, for code that is defined in `scope`.
std::string qualified_name(Name name, const Frame* scope);

// instances.cpp

Value instantiate(Interpreter& in, const Ref<Class>& type, Arguments arguments);
/// `int`, `object`, `ValueError`.
Ref<Class> builtin_class(Interpreter& in, Name name);
/// Whether `name` is a type that C++ implements.
bool is_builtin_type(std::string_view name);

// members.cpp

/// What a class and its ancestors hold under a name.
struct Member {
  /// Null if they hold nothing.
  const Value* value = nullptr;
  /// Whether a base that is not known comes first, and may have a member of its own.
  bool may_be_overridden = false;
  /// Whether unknown code may have set the name on a class that comes first.
  bool may_be_hidden = false;
  /// Whether only some of the paths that led here set it.
  bool is_optional = false;
  /// Whether a model's class holds it.
  bool is_models = false;
};
/// Searches the method resolution order from position `start`, where `type` itself is 0.
Member find_member(const Class& type, Name name, std::size_t start = 0);
/// Whether `type` may have members that it does not list.
bool has_unknown_members(const Class& type);
/// The class that holds `object`'s special methods, if source defines it: an instance's class, or
/// a class's metaclass.
Class* defining_class(const Value& object);
/// What `member`, found on `type`, gives when it is read through `self` (Unbound for the class).
Value bind_member(Interpreter& in, const Value& member, const Value& self, const Value& type);
Value bind_member(Interpreter& in, const Member& member, const Value& self, const Value& type);
/// A special method that `object`'s class defines in source, bound; otherwise Unbound.
Value special_method(Interpreter& in, const Value& object, Name name);
/// Whether `member` sees every read and write of its name, as a property does.
bool is_data_descriptor(const Value& member);
/// Has a data descriptor store `value`, or delete if that is Unbound.
void store_through(Interpreter& in, const Value& descriptor, const Value& object, Value value);

// attributes.cpp

/// What a lookup found. A miss is certain unless the owner is only partly known.
struct Found {
  Value value;
  bool is_certain = true;

  static Found perhaps() { return {Value::unknown(), false}; }
};
/// Looks an attribute up as `hasattr` does, to which an AttributeError is a miss.
Found probe_attribute(Interpreter& in, const Value& object, Name name);
/// `object.__getattribute__(object, name)`.
Value get_attribute_plainly(Interpreter& in, const Value& object, Name name);
/// `getattr` with a name that is not known.
Value get_any_attribute(Interpreter& in, const Value& object);
[[noreturn]] void refuse_attribute(Interpreter& in, const Value& object, Name name);

// stores.cpp

/// `object.__setattr__`, or `object.__delattr__` if `value` is Unbound.
void store_attribute_plainly(Interpreter& in, const Value& object, Name name, Value value);
/// The same with a name that is not known.
void store_any_attribute(Interpreter& in, const Value& object, const Value& value);

// views.cpp

/// `holder.__dict__`.
Value attribute_dict(Interpreter& in, const Value& holder);
/// Passes on to the holder what was done to such a dict. Does nothing for any other value.
void write_back(const Value& changed);
/// An iterator over a closed dict or one of its views; null for anything else.
Ref<Iterator> iterate_entries(const Value& source);

// finalizers.cpp

/// Has `object`, a generator or an instance with `__del__`, finalized once the program drops it.
void finalize_when_dropped(Interpreter& in, const Value& object);
void cancel_finalization(Interpreter& in, const Object& object);
void finalize_dropped(Activation& act);

// generators.cpp

/// Raises the StopIteration that ends `iterator`.
[[noreturn]] void stop_iteration(Interpreter& in, const Value& iterator);

// operators.cpp

/// `target op= operand`: the value to store back.
Value binary_in_place(Interpreter& in, Operator op, const Value& target, const Value& operand);

// arithmetic.cpp

/// Empty unless both are Python numbers, known or not.
std::optional<Value> number_binary(Operator op, const Value& left, const Value& right);
std::optional<Value> number_unary(Operator op, const Value& operand);

// subscripts.cpp

/// An iterator over `get(0)` ... `get(length - 1)`.
Ref<Iterator> make_sequence(Size length, Value get);

inline Value string_of(Name name) { return Value::string(std::string(name.text())); }

}  // namespace tsensor
