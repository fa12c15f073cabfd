#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tsensor {

/// A `file:` URI for an absolute path, and a relative reference for any other.
std::string uri_of(std::string_view path);
/// Empty unless `uri` names a local file.
std::optional<std::string> path_of(std::string_view uri);

}  // namespace tsensor
