#pragma once

#include <string>

#include "analyzer/report.hpp"
#include "cli/output/terminal.hpp"

namespace tsensor {

/// `error[code]`.
std::string heading_of(const Diagnostic& diagnostic, Palette palette);
/// `file:7:5`, or `file:cell 2:7:5` in a notebook.
std::string position_text(const Location& location);
/// The message, the `Cause:` line, the notes and the hints, without source or colour.
std::string plain_details(const Diagnostic& diagnostic);

/// The whole diagnostic, with its source and each operand labelled.
std::string render_diagnostic(const Diagnostic& diagnostic, Palette palette);
/// Each of them, followed by an empty line.
std::string render_diagnostics(const Report& report, Palette palette);
std::string render_summary(const Report& report, Palette palette);

std::string render_text(const Report& report, Palette palette);
std::string render_concise(const Report& report, Palette palette);

}  // namespace tsensor
