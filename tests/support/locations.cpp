#include "tests/support/locations.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <ostream>

#include "cli/project/files.hpp"
#include "cli/project/writing.hpp"
#include "cli/strings.hpp"

namespace tsensor::testing {

std::string build_folder() { return TSENSOR_BINARY_DIR; }

std::string project_path(std::string_view path) { return join_path(TSENSOR_SOURCE_DIR, path); }

std::vector<std::string> project_files(const std::string& folder,
                                       const std::vector<std::string_view>& endings) {
  std::vector<std::string> files;
  if (!is_folder(project_path(folder))) return files;
  for (const FolderEntry& entry : list_folder(project_path(folder))) {
    const std::string path = join_path(folder, entry.name);
    if (entry.is_folder) {
      for (std::string& below : project_files(path, endings)) files.push_back(std::move(below));
    } else if (std::ranges::any_of(endings, [&](auto ending) { return path.ends_with(ending); })) {
      files.push_back(path);
    }
  }
  return files;
}

bool is_updating() { return std::getenv("TSENSOR_UPDATE") != nullptr; }

void check_up_to_date(const std::string& path, const std::string& text) {
  const std::string file = project_path(path);
  const std::string recorded = is_regular_file(file) ? read_file(file) : "";
  if (is_updating() && recorded != text) return write_atomically(file, text);
  const std::vector<std::string_view> old_lines = split(recorded, '\n');
  const std::vector<std::string_view> new_lines = split(text, '\n');
  const auto difference = std::ranges::mismatch(old_lines, new_lines);
  const auto old_line = difference.in1;
  const auto new_line = difference.in2;
  const bool is_current = recorded == text;
  CHECK_MESSAGE(is_current, path, ":", old_line - old_lines.begin() + 1,
                " is out of date; TSENSOR_UPDATE=1 rewrites it\n  has:    ",
                old_line != old_lines.end() ? *old_line : "(nothing)",
                "\n  should: ", new_line != new_lines.end() ? *new_line : "(nothing)");
}

}  // namespace tsensor::testing
