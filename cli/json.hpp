#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace tsensor {

using Json = nlohmann::ordered_json;

/// Never throws: bytes that are not UTF-8, as a file's name may have, become U+FFFD.
inline std::string dump(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace tsensor
