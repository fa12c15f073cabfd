#pragma once

#include <string_view>
#include <vector>

namespace tsensor::embedder {

/// The top-level statements of a model file, each from its decorators up to the next.
std::vector<std::string_view> statements_of(std::string_view text);

}  // namespace tsensor::embedder
