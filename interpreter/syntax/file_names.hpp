#pragma once

#include <algorithm>
#include <cctype>
#include <string_view>

namespace tsensor::syntax {

/// `ending` is in lower case, and the path's may be in either.
inline bool has_ending(std::string_view path, std::string_view ending) {
  return std::ranges::equal(path.substr(path.size() - std::min(path.size(), ending.size())), ending,
                            {}, [](unsigned char c) { return std::tolower(c); });
}

/// Whether Python would run it. It imports only `.py`.
inline bool is_python_name(std::string_view path) {
  return has_ending(path, ".py") || has_ending(path, ".pyw");
}

}  // namespace tsensor::syntax
