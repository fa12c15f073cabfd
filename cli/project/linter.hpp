#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "cli/project/discovery.hpp"

namespace tsensor {

Diagnostic diagnostic_of(const ReadError& error);

/// Checks one file. If it cannot be read, or the checker fails on it, the report says so.
Report check_file(Workspace& workspace, const std::string& path, const CheckOptions& options,
                  const Inspectors& inspectors = {});

/// Hears how many files are done, from one thread at a time.
using Progress = std::function<void(std::size_t done)>;

struct Findings {
  Report report;
  /// The files that were checked to their end, by the names that the report gives them.
  std::vector<std::string> finished;
  std::vector<EntryPlace> entries;
};

/// Checks files on up to `threads` threads, and finishes the report. It does not depend on their
/// number.
Findings check_files(Workspace& workspace, const Discovery& found, int threads,
                     const Progress& progress = {});

}  // namespace tsensor
