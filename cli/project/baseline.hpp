#pragma once

#include <string>
#include <vector>

#include "analyzer/report.hpp"

namespace tsensor {

/// What identifies a diagnostic within its file when lines move or are formatted anew.
std::string fingerprint_of(const Diagnostic& diagnostic);

/// Removes the diagnostics that the baseline at `path` lists, each as often as it is listed, and
/// returns how many there were. Throws UsageError.
int apply_baseline(const std::string& path, Report& report);

/// Records the report's errors and warnings. Entries for other files than `checked` stay while
/// those files exist.
void update_baseline(const std::string& path, const Report& report,
                     const std::vector<std::string>& checked);

}  // namespace tsensor
