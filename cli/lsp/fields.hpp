#pragma once

#include "cli/json.hpp"

namespace tsensor::lsp {

/// The value under these nested keys. It is null if one is missing, and a loop over null is empty.
template <typename... Keys>
const Json& field(const Json& object, const char* key, Keys... more) {
  static const Json missing;
  const auto found = object.find(key);
  if (found == object.end()) return missing;
  if constexpr (sizeof...(more) == 0) {
    return *found;
  } else {
    return field(*found, more...);
  }
}

}  // namespace tsensor::lsp
