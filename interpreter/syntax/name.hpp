#pragma once

#include <bit>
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
  /// Distinct for each name. The multiplier spreads addresses that lie a fixed stride apart.
  std::size_t hash() const {
    return std::rotr(std::hash<const void*>()(text_) * 0x9E3779B97F4A7C15U, 32);
  }

 private:
  const std::string* text_ = nullptr;
};

}  // namespace tsensor

template <>
struct std::hash<tsensor::Name> {
  std::size_t operator()(tsensor::Name name) const noexcept { return name.hash(); }
};
