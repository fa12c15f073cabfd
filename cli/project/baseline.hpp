#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/project/linter.hpp"

namespace tsensor {

/// What identifies a diagnostic within its file when lines move or are formatted anew.
std::string fingerprint_of(const Diagnostic& diagnostic);

/// Removes the diagnostics that a baseline lists, each as often as it is listed, and returns how
/// many there were.
using BaselineFilter = std::function<int(std::vector<Diagnostic>&)>;
/// For the baseline at `path`. Throws UsageError.
BaselineFilter baseline_filter(const std::string& path);

/// The entries that an update would drop, each as `file: code: expression`. Throws UsageError.
std::vector<std::string> stale_entries(const std::string& path, const Findings& findings,
                                       Workspace& workspace);

/// Records the errors and warnings that were found, and returns how many the baseline now lists. An
/// old entry goes only if its file is gone, or if the check would have found it again.
int update_baseline(const std::string& path, const Findings& findings, Workspace& workspace);

}  // namespace tsensor
