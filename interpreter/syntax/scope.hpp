#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "interpreter/syntax/tree.hpp"

namespace tsensor::syntax {

/// The names that one Code binds, declares and uses.
class Scope {
 public:
  Scope(Code& code, Scope* parent);

  Code& code() const { return code_; }
  Scope* parent() const { return parent_; }
  /// The class whose private names are mangled here, if any.
  Name class_name() const { return class_name_; }

  /// Gives the name a slot, unless it has one or was declared to live elsewhere.
  void bind(Name name);
  void declare_global(Name name) { slots_[name] = kDeclaredGlobal; }
  void declare_nonlocal(Name name) { slots_[name] = kDeclaredNonlocal; }
  void use(Node& variable);
  /// Sets the binding of each variable used, once every scope around this one is complete.
  void resolve();

 private:
  static constexpr std::int32_t kDeclaredGlobal = -1;
  static constexpr std::int32_t kDeclaredNonlocal = -2;

  Binding binding_of(Name name) const;

  Code& code_;
  Scope* parent_;
  Name class_name_;
  std::unordered_map<Name, std::int32_t> slots_;
  std::vector<Node*> uses_;
};

}  // namespace tsensor::syntax
