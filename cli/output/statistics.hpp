#pragma once

#include <string>

#include "analyzer/report.hpp"
#include "cli/output/terminal.hpp"

/// How many diagnostics there are of each code, the commonest first.
namespace tsensor {

/// Ends with the summary.
std::string render_statistics(const Report& report, Palette palette);
std::string render_statistics_as_json(const Report& report);

}  // namespace tsensor
