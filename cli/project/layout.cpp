#include "cli/project/layout.hpp"

#include <algorithm>

#include "cli/project/configuration.hpp"
#include "cli/strings.hpp"

namespace tsensor {
namespace {

constexpr std::string_view kProjectMarks[] = {kPythonProjectFile, kConfigurationFile, "setup.py",
                                              "setup.cfg", ".git"};
constexpr std::int64_t kLargestProjectFile = std::int64_t{1} << 20U;

/// The folders that setuptools' `package_dir` and `where`, and pytest's `pythonpath`, name in an
/// INI file. An indented line continues the value above it.
void add_ini_roots(std::string_view text, std::vector<std::string>& roots) {
  std::string_view key;
  for (const std::string_view line : split(text, '\n')) {
    std::string_view value = trimmed(line);
    if (!line.starts_with(' ') && !line.starts_with('\t') && !value.empty()) {
      const std::size_t sign = std::min(line.find('='), line.size() - 1);
      key = trimmed(line.substr(0, sign));
      value = trimmed(line.substr(sign + 1));
    }
    if (key == "package_dir" && value.starts_with('=')) {
      roots.emplace_back(trimmed(value.substr(1)));
    } else if (key == "where" || key == "pythonpath") {
      for (const std::string_view word : split(value, ' ')) {
        if (!word.empty()) roots.emplace_back(word);
      }
    }
  }
}

}  // namespace

std::optional<Project> project_at(FileSystem& files, const std::string& folder) {
  const auto path_of = [&](std::string_view name) { return path_from(folder, std::string(name)); };
  const auto text_of = [&](std::string_view name) {
    return files.read(path_of(name), 0, kLargestProjectFile).value_or(FileSystem::Excerpt()).bytes;
  };
  if (std::ranges::all_of(kProjectMarks, [&](std::string_view mark) {
        return files.kind_of(path_of(mark)) == FileSystem::Kind::Missing;
      })) {
    return std::nullopt;
  }
  std::vector<std::string> named = package_folders(text_of(kPythonProjectFile));
  for (const std::string_view name : {"setup.cfg", "pytest.ini"})
    add_ini_roots(text_of(name), named);
  Project project{.folder = folder};
  for (const std::string& name : named) {
    std::string root = path_of(name);
    if (std::ranges::count(project.roots, root) == 0) project.roots.push_back(std::move(root));
  }
  return project;
}

}  // namespace tsensor
