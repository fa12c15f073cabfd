#include "interpreter/syntax/scope.hpp"

namespace tsensor::syntax {

Scope::Scope(Code& code, Scope* parent) : code_(code), parent_(parent) {
  if (code.kind == Code::Kind::Class) {
    class_name_ = code.name;
  } else if (parent != nullptr) {
    class_name_ = parent->class_name_;
  }
}

void Scope::bind(Name name) {
  if (parent_ == nullptr) return;
  if (slots_.try_emplace(name, code_.slots.size()).second) code_.slots.push_back(name);
}

void Scope::use(Node& variable) {
  if (parent_ != nullptr) uses_.push_back(&variable);
}

void Scope::resolve() {
  for (Node* variable : uses_) variable->binding = binding_of(variable->name);
}

Binding Scope::binding_of(Name name) const {
  std::int32_t depth = 0;
  for (const Scope* scope = this; scope->parent_ != nullptr; scope = scope->parent_, ++depth) {
    if (depth > 0 && scope->code_.kind == Code::Kind::Class) continue;
    const auto found = scope->slots_.find(name);
    if (found == scope->slots_.end() || found->second == kDeclaredNonlocal) continue;
    if (found->second == kDeclaredGlobal) break;
    return {found->second, depth};
  }
  return {};
}

}  // namespace tsensor::syntax
