#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace tsensor {

/// An identifier, interned for the life of the process, so that comparing two is comparing
/// pointers.
class Name {
 public:
  Name() = default;
  /// Takes a lock; hot paths keep their names in statics.
  explicit Name(std::string_view text);

  std::string_view text() const { return text_ != nullptr ? *text_ : std::string_view(); }
  bool empty() const { return text_ == nullptr; }
  bool operator==(const Name&) const = default;
  bool operator==(std::string_view other) const { return text() == other; }
  std::size_t hash() const { return std::hash<const void*>()(text_) >> 4U; }

 private:
  const std::string* text_ = nullptr;
};

}  // namespace tsensor

template <>
struct std::hash<tsensor::Name> {
  std::size_t operator()(tsensor::Name name) const noexcept { return name.hash(); }
};
