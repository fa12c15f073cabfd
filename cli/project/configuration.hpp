#pragma once

#include <optional>
#include <string>

#include "cli/project/settings.hpp"

namespace tsensor {

inline constexpr std::string_view kConfigurationFile = "tsensor.toml";
inline constexpr std::string_view kPythonProjectFile = "pyproject.toml";

/// Reads a `tsensor.toml`, or the `[tool.tsensor]` table of a `pyproject.toml`; empty if there is
/// no such table. Throws UsageError with the line and column of any mistake.
std::optional<Settings> read_configuration(const std::string& path);

}  // namespace tsensor
