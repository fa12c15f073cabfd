#pragma once

#include "analyzer/driver.hpp"

namespace tsensor {

/// Adds to the errors in `report` where their sizes came from, and the edits that were tried and
/// mend them. It evaluates the file again, so a file without errors pays nothing.
void advise(const SharedSource& file, const CheckOptions& options, Report& report);

}  // namespace tsensor
