#pragma once

#include <optional>

#include "cli/project/workspace.hpp"

namespace tsensor::lsp {

/// Serves over standard input and output: this thread reads and answers, others check, and one
/// writes. Gives the status to exit with, or nothing if the input ended before `exit`.
std::optional<int> serve(const Workspace::Options& options);

}  // namespace tsensor::lsp
