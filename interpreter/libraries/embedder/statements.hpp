#pragma once

#include <string_view>
#include <vector>

namespace tsensor::embedder {

/// A top-level statement of a model file.
struct Statement {
  /// From its decorators up to the next statement.
  std::string_view text;
  /// The names that it binds.
  std::vector<std::string_view> names;
};

std::vector<Statement> statements_of(std::string_view text);

}  // namespace tsensor::embedder
