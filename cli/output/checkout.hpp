#pragma once

#include <string_view>

#include "cli/project/linter.hpp"

namespace tsensor {

/// Makes the report that of a CI service, if `format` is one's. Its paths then start from the top
/// of the checkout, with links followed, and each place is in a real file.
void fit_to_checkout(Findings& findings, std::string_view format);

}  // namespace tsensor
