#include "cli/project/discovery.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "cli/git/git_ignores.hpp"

namespace tsensor {
namespace {

constexpr auto kSkippedFolders = std::to_array<std::string_view>(
    {".bzr", ".direnv", ".eggs", ".git", ".hg", ".ipynb_checkpoints", ".mypy_cache", ".nox",
     ".pixi", ".pytest_cache", ".ruff_cache", ".svn", ".tox", ".venv", "__pycache__",
     "__pypackages__", "node_modules", "site-packages", "venv"});

bool is_environment(const std::string& folder) {
  return is_regular_file(folder + "/pyvenv.cfg") || is_folder(folder + "/conda-meta");
}

/// Whether a walk would pass over a folder on its way to `path`. Those around the current folder
/// do not count, since a project may well lie inside an environment.
bool is_in_skipped_folder(std::string path) {
  const std::string current = absolute_path(".");
  if (!is_folder(path)) path = parent_of(path);
  for (; !folder_holds(path, current); path = parent_of(path)) {
    if (std::ranges::count(kSkippedFolders, last_name_of(path)) != 0 || is_environment(path))
      return true;
  }
  return false;
}

class Walk {
 public:
  Walk(Workspace& workspace, Selection selection, Discovery& found)
      : workspace_(workspace), selection_(selection), found_(found) {}

  void visit(const std::string& folder, GitIgnores git) {
    std::vector<FolderEntry> entries;
    try {
      entries = list_folder(folder);
      git.enter(folder);
    } catch (const ReadError& error) {
      found_.unreadable_folders.push_back(error);
    }
    const Settings& settings = workspace_.settings_in(folder);
    for (const FolderEntry& entry : entries) {
      const bool is_wanted = entry.is_folder ? std::ranges::count(kSkippedFolders, entry.name) == 0
                                             : is_source_name(entry.name);
      if (!is_wanted) continue;
      const std::string path = join_path(folder, entry.name);
      const auto excludes = [&](const Patterns& patterns) {
        return patterns.verdict(path, entry.is_folder).value_or(false);
      };
      if (std::ranges::any_of(settings.exclude, excludes) ||
          (entry.is_folder && is_environment(path)))
        continue;
      const bool matches = git.matches(path, entry.is_folder);
      if ((matches || selection_.only_tracked) && !is_tracked(git, path)) continue;
      if (!entry.is_folder) {
        found_.files.push_back(display_path(path));
        continue;
      }
      GitIgnores inside = git;
      if (matches) inside.match_all();
      visit(path, std::move(inside));
    }
  }

 private:
  bool is_tracked(const GitIgnores& git, const std::string& path) {
    try {
      return git.tracks(path);
    } catch (const ReadError& error) {
      found_.unreadable_folders.push_back(error);
      return false;
    }
  }

  Workspace& workspace_;
  Selection selection_;
  Discovery& found_;
};

}  // namespace

Discovery discover(Workspace& workspace, const std::vector<std::string>& paths,
                   Selection selection) {
  Discovery found;
  for (const std::string& path : paths) {
    const std::string absolute = absolute_path(workspace.name_of(path));
    const bool is_walked = path != "-" && is_folder(absolute);
    if (selection.force_exclude &&
        (is_in_skipped_folder(absolute) || is_metadata_name(last_name_of(absolute)) ||
         workspace.settings_for(absolute).excludes(absolute, is_walked)))
      continue;
    if (!is_walked) {
      found.files.push_back(path == "-" ? path : display_path(path));
    } else if (selection.only_tracked && !Repository::around(absolute)) {
      throw UsageError(fmt::format("--tracked: {} is not in a git repository", display_path(path)));
    } else {
      Walk(workspace, selection, found).visit(absolute, GitIgnores::above(absolute));
    }
  }
  std::ranges::sort(found.files);
  found.files.erase(std::unique(found.files.begin(), found.files.end()), found.files.end());
  return found;
}

}  // namespace tsensor
