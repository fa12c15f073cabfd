#pragma once

#include <memory>

#include "analyzer/driver.hpp"

namespace tsensor {

/// Adds the warnings for code that runs and is probably wrong to the report of one evaluation.
std::unique_ptr<Inspector> make_linter();
/// Adds a warning for each comment such as `# (B, T, C)` that disagrees with its statement.
std::unique_ptr<Inspector> make_shape_comment_checker(const SourceFile& checked);

}  // namespace tsensor
