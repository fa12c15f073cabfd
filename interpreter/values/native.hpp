#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "interpreter/syntax/name.hpp"
#include "interpreter/values/value.hpp"

namespace tsensor {

class Interpreter;

/// Thrown for an error that Python itself raises, such as KeyError. Raise one only when certain.
struct PythonError {
  std::string_view type;
  std::string message;
};

struct Arguments {
  Values positional;
  std::vector<std::pair<Name, Value>> keywords;
  /// Set by `*x` and `**x` where `x` is not fully known. Natives never see such arguments.
  bool more_positional = false;
  bool more_keywords = false;

  std::size_t size() const { return positional.size(); }
  /// Raises TypeError if the argument is missing.
  const Value& operator[](std::size_t index) const;
  /// The argument given at `index` or as `keyword`, or null.
  const Value* find(std::size_t index, std::string_view keyword = {}) const;
};

/// A function written in C++. A method gets its receiver, unwrapped, as the first argument.
struct NativeFunction {
  std::string_view name;
  Value (*run)(Interpreter& in, Arguments& arguments);
};

/// Registers natives under their owner: a module (`builtins`, `math`, `op`) or a builtin type
/// (`list`, `str`). A type's `__new__` gets the constructor's arguments, without the class.
class NativeFamily {
 public:
  NativeFamily(std::string_view owner, std::span<const NativeFunction> functions) noexcept;

  static const NativeFunction* find(std::string_view owner, std::string_view name);
  static std::vector<const NativeFunction*> owned_by(std::string_view owner);

 private:
  std::string_view owner_;
  std::span<const NativeFunction> functions_;
  const NativeFamily* next_;
};

struct Op;
struct Dialect;

struct Native final : Object {
  static constexpr ObjectKind kKind = ObjectKind::Native;
  Native(const NativeFunction* function, bool is_method)
      : Object(kKind), function(function), is_method(is_method) {}
  explicit Native(const Op* op) : Object(kKind), op(op) {}

  /// One of these two is set.
  const NativeFunction* const function = nullptr;
  const Op* const op = nullptr;
  const bool is_method = false;
  /// Set for `object`'s methods, which work on an instance rather than on its payload.
  bool keeps_receiver = false;
};

struct BoundMethod final : Object {
  static constexpr ObjectKind kKind = ObjectKind::BoundMethod;
  BoundMethod(Value self, Value function)
      : Object(kKind), self(std::move(self)), function(std::move(function)) {}

  const Value self;
  const Value function;
};

}  // namespace tsensor
