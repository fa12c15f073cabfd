#pragma once

#include <string>
#include <vector>

namespace tsensor {

/// The paths in the index in `git_folder`, sorted; none if there is no index yet. Reads versions 2
/// to 4, split or not. Throws ReadError.
std::vector<std::string> paths_in_index(const std::string& git_folder, bool has_long_hashes);

}  // namespace tsensor
