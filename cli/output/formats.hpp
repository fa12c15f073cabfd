#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzer/report.hpp"
#include "cli/output/terminal.hpp"

namespace tsensor {

/// The formats of `tsensor check`.
std::vector<std::string> format_names();
std::string render(const Report& report, std::string_view format, Palette palette);

std::string render_json(const Report& report, bool with_variables);
std::string render_gitlab(const Report& report);
std::string render_sarif(const Report& report);

/// Escapes text for XML or HTML content and attributes, after making each line printable.
std::string xml_escaped(std::string_view text);

}  // namespace tsensor
