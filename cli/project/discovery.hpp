#pragma once

#include <string>
#include <vector>

#include "cli/project/workspace.hpp"

namespace tsensor {

struct Discovery {
  /// In order, each once. A path that was named is kept even if it cannot be read.
  std::vector<std::string> files;
  std::vector<ReadError> unreadable_folders;
};

struct Selection {
  /// Whether a path that is named may be excluded too.
  bool force_exclude = false;
  /// Whether a walk takes only the files that git tracks.
  bool only_tracked = false;
};

/// The files that `paths` name, and the source files in the folders that they name, less what git
/// ignores, virtual environments, and what the settings exclude. Throws UsageError.
Discovery discover(Workspace& workspace, const std::vector<std::string>& paths,
                   Selection selection);

}  // namespace tsensor
