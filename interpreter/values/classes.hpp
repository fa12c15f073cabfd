#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "interpreter/syntax/source_file.hpp"
#include "interpreter/values/namespace.hpp"

namespace tsensor {

struct Frame;

struct Class final : AttributeHolder {
  static constexpr ObjectKind kKind = ObjectKind::Class;
  explicit Class(Name name) : AttributeHolder(kKind), name(name) {}

  /// Looks along the method resolution order.
  const Value* lookup(Name attribute) const;
  bool derives_from(const Class& base) const;
  /// The class at `position` in the method resolution order, where this one is 0.
  const Class& in_order(std::size_t position) const {
    return position == 0 ? *this : *ancestors[position - 1];
  }
  Ref<Object> snapshot() const override;
  const Value* inherited(Name attribute) const override;

  Name name;
  /// Each a Class or Unknown.
  Values bases;
  /// The method resolution order, after this class.
  std::vector<Ref<Class>> ancestors;
  /// Null for `type`.
  Ref<Class> metaclass;
  /// With an unknown base or metaclass, any attribute may exist and any `isinstance` may hold.
  bool has_unknown_base = false;
  /// How many of the ancestors come before every unknown base.
  std::size_t certain_ancestors = SIZE_MAX;
  /// Whether it has had a `__getattribute__` of its own, on any path.
  bool intercepts_reads = false;
  /// For `int`, `list` and the like, whose attributes are the natives owned by `name`.
  bool is_builtin = false;
  /// Whether a library model defines it, rather than the user's source.
  bool is_model = false;
  /// The body and the frame that it ran in; null for a class made without a `class` statement.
  const Code* code = nullptr;
  Value frame;
};

/// A class of which nothing is known but the ancestors that these two have in common.
Ref<Class> unknown_class(const Class& first, const Class& second);

struct Instance final : AttributeHolder {
  static constexpr ObjectKind kKind = ObjectKind::Instance;
  explicit Instance(Ref<Class> type) : AttributeHolder(kKind), type(std::move(type)) {}

  Ref<Object> snapshot() const override;
  void swap_state(Object& other) override;
  void join_state(const Object& other, Joiner& joiner) override;
  const Value* inherited(Name name) const override { return type->lookup(name); }
  /// What `__dict__` was set to, which then holds the attributes; otherwise null.
  const Value* assigned_dict() const { return was_given_dict ? find_assigned_dict() : nullptr; }

  Ref<Class> type;
  /// For a subclass of a builtin type, the plain value that it wraps. Operators and builtin methods
  /// fall back on it. Set once, when the instance is made.
  Value payload;
  /// The call in the user's source that made it.
  Place built_at;
  /// For a view such as `d.keys()` or `vars(x)`: what it shows, and what brings the payload up to
  /// date with that.
  using Refresh = void (*)(const Instance& view);
  Value viewed;
  Refresh refresh = nullptr;
  /// Whether `__dict__` was set on any path.
  bool was_given_dict = false;

 private:
  const Value* find_assigned_dict() const;
};

/// `value`'s payload if it has one, otherwise `value`.
inline const Value& unwrapped(const Value& value) {
  const auto* instance = value.as<Instance>();
  if (instance == nullptr || !instance->payload.is_bound()) return value;
  if (instance->refresh != nullptr) instance->refresh(*instance);
  return instance->payload;
}

/// Whether reading a class's `member` goes through `__get__`, as a method or a property does.
bool is_bound_when_read(const Value& member);

/// What `property`, `staticmethod` and `classmethod` make.
struct Descriptor final : Object {
  static constexpr ObjectKind kKind = ObjectKind::Descriptor;
  enum class Flavor : std::uint8_t { Property, Static, ClassMethod };
  Descriptor(Flavor flavor, Value function, Value setter = {}, Value deleter = {})
      : Object(kKind),
        flavor(flavor),
        function(std::move(function)),
        setter(std::move(setter)),
        deleter(std::move(deleter)) {}

  const Flavor flavor;
  const Value function;
  const Value setter;
  const Value deleter;
};

struct Super final : Object {
  static constexpr ObjectKind kKind = ObjectKind::Super;
  Super(Ref<Class> after, Value self)
      : Object(kKind), after(std::move(after)), self(std::move(self)) {}

  const Ref<Class> after;
  const Value self;
};

}  // namespace tsensor
