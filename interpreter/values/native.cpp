#include "interpreter/values/native.hpp"

namespace tsensor {
namespace {

const NativeFamily* families = nullptr;

}  // namespace

const Value& Arguments::operator[](std::size_t index) const {
  if (index >= positional.size()) throw PythonError{"TypeError", "a required argument is missing"};
  return positional[index];
}

const Value* Arguments::find(std::size_t index, std::string_view keyword) const {
  if (index < positional.size()) return &positional[index];
  for (const auto& [name, value] : keywords)
    if (name == keyword) return &value;
  return nullptr;
}

NativeFamily::NativeFamily(std::string_view owner,
                           std::span<const NativeFunction> functions) noexcept
    : owner_(owner), functions_(functions), next_(std::exchange(families, this)) {}

const NativeFunction* NativeFamily::find(std::string_view owner, std::string_view name) {
  for (const NativeFamily* family = families; family != nullptr; family = family->next_) {
    if (family->owner_ != owner) continue;
    for (const NativeFunction& function : family->functions_)
      if (function.name == name) return &function;
  }
  return nullptr;
}

std::vector<const NativeFunction*> NativeFamily::owned_by(std::string_view owner) {
  std::vector<const NativeFunction*> owned;
  for (const NativeFamily* family = families; family != nullptr; family = family->next_)
    if (family->owner_ == owner)
      for (const NativeFunction& function : family->functions_) owned.push_back(&function);
  return owned;
}

}  // namespace tsensor
