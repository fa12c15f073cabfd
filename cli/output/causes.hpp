#pragma once

#include <string>

#include "analyzer/report.hpp"

/// What was not checked, and why, for people.
namespace tsensor {

/// Replaces the notes on undecided sites with one for each of their first few causes. A concise
/// note has only its message, so there the first remedy is part of that.
void show_causes(Report& report, bool is_concise);
/// The line that names the networks which never ran on known shapes; empty if there are none.
std::string unchecked_networks_line(const Report& report);

}  // namespace tsensor
