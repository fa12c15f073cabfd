#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/project/settings.hpp"

namespace tsensor {

inline constexpr std::string_view kConfigurationFile = "tsensor.toml";
inline constexpr std::string_view kPythonProjectFile = "pyproject.toml";

/// Reads a `tsensor.toml`, or the `[tool.tsensor]` table of a `pyproject.toml`; empty if there is
/// no such table. Throws UsageError with the line and column of any mistake.
std::optional<Settings> read_configuration(const std::string& path);

/// The folders in which the text of a `pyproject.toml` tells packaging tools and pytest to look for
/// packages. None if it does not parse.
std::vector<std::string> package_folders(std::string_view text);

}  // namespace tsensor
