#pragma once

#include <optional>
#include <string>

#include "interpreter/evaluator.hpp"
#include "interpreter/files/file_system.hpp"

namespace tsensor {

/// The project whose own folder is `folder`, an absolute path; empty if nothing marks it as one.
std::optional<Project> project_at(FileSystem& files, const std::string& folder);

}  // namespace tsensor
