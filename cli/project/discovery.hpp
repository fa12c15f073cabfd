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

/// The files that `paths` name, and the `.tx`, `.py` and `.ipynb` files in the folders that they
/// name, less what git ignores, virtual environments, and what the settings exclude. A named file
/// is excluded only with `force_exclude`.
Discovery discover(Workspace& workspace, const std::vector<std::string>& paths, bool force_exclude);

}  // namespace tsensor
