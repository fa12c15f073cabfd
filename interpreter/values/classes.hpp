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
  Ref<Object> snapshot() const override;

  Name name;
  /// The method resolution order, after this class.
  std::vector<Ref<Class>> ancestors;
  /// With an unknown base, any attribute may exist and any `isinstance` may hold.
  bool has_unknown_base = false;
  /// For `int`, `list` and the like, whose attributes are the natives owned by `name`.
  bool is_builtin = false;
  /// Whether a library model defines it, rather than the user's source.
  bool is_model = false;
  /// The body and the frame that it ran in; null for a class made without a `class` statement.
  const Code* code = nullptr;
  Value frame;
};

struct Instance final : AttributeHolder {
  static constexpr ObjectKind kKind = ObjectKind::Instance;
  explicit Instance(Ref<Class> type) : AttributeHolder(kKind), type(std::move(type)) {}

  Ref<Object> snapshot() const override;
  const Value* inherited(Name name) const override { return type->lookup(name); }

  Ref<Class> type;
  /// For a subclass of a builtin type, the plain value that it wraps. Operators and builtin methods
  /// fall back on it. Set once, when the instance is made.
  Value payload;
  /// The call in the user's source that made it.
  Place built_at;
};

/// `value`'s payload if it has one, otherwise `value`.
inline const Value& unwrapped(const Value& value) {
  const auto* instance = value.as<Instance>();
  return instance != nullptr && instance->payload.is_bound() ? instance->payload : value;
}

/// What `property`, `staticmethod` and `classmethod` make.
struct Descriptor final : Object {
  static constexpr ObjectKind kKind = ObjectKind::Descriptor;
  enum class Flavor : std::uint8_t { Property, Static, ClassMethod };
  Descriptor(Flavor flavor, Value function, Value setter = {})
      : Object(kKind), flavor(flavor), function(std::move(function)), setter(std::move(setter)) {}

  const Flavor flavor;
  const Value function;
  const Value setter;
};

struct Super final : Object {
  static constexpr ObjectKind kKind = ObjectKind::Super;
  Super(Ref<Class> after, Value self)
      : Object(kKind), after(std::move(after)), self(std::move(self)) {}

  const Ref<Class> after;
  const Value self;
};

}  // namespace tsensor
