#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tsensor::testing {

std::string build_folder();
/// The absolute form of a path in the repository.
std::string project_path(std::string_view path);
/// The files below a folder of the repository that end in one of `endings`, named from its root.
std::vector<std::string> project_files(const std::string& folder,
                                       const std::vector<std::string_view>& endings);

/// Whether TSENSOR_UPDATE is set, which asks tests to rewrite the text that they compare with.
bool is_updating();
/// Checks that a file of the repository holds `text`, or makes it so when updating.
void check_up_to_date(const std::string& path, const std::string& text);

}  // namespace tsensor::testing
