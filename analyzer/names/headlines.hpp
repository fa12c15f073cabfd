#pragma once

#include "analyzer/driver.hpp"

namespace tsensor {

/// A warning, or an error whose notes nobody will see, is worded on the first pass. If one has a
/// `?` for a size, this evaluates the file again to word it with the program's names.
void name_sizes_in_headlines(const SharedSource& file, const CheckOptions& options, Report& report);

}  // namespace tsensor
