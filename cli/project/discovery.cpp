#include "cli/project/discovery.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "cli/strings.hpp"

namespace tsensor {
namespace {

constexpr auto kSkippedFolders = std::to_array<std::string_view>(
    {".bzr", ".direnv", ".eggs", ".git", ".hg", ".ipynb_checkpoints", ".mypy_cache", ".nox",
     ".pixi", ".pytest_cache", ".ruff_cache", ".svn", ".tox", ".venv", "__pycache__",
     "__pypackages__", "node_modules", "site-packages", "venv"});

bool is_environment(const std::string& folder) {
  return is_regular_file(folder + "/pyvenv.cfg") || is_folder(folder + "/conda-meta");
}

bool is_repository(const std::string& folder) {
  return is_folder(folder + "/.git") || is_regular_file(folder + "/.git");
}

std::string global_ignore_file() {
  if (const char* folder = std::getenv("XDG_CONFIG_HOME")) return join_path(folder, "git/ignore");
  const char* home = std::getenv("HOME");
  return home != nullptr ? join_path(home, ".config/git/ignore") : "";
}

/// The ignore files that hold in a folder, weakest first.
class GitIgnores {
 public:
  /// What holds above `folder`, from the root of its repository down.
  static GitIgnores above(const std::string& folder) {
    std::vector<std::string> ancestors = {folder};
    while (!is_repository(ancestors.back())) {
      if (ancestors.back() == "/") return {};
      ancestors.push_back(parent_of(ancestors.back()));
    }
    GitIgnores ignores;
    for (; ancestors.size() > 1; ancestors.pop_back()) ignores.enter(ancestors.back());
    return ignores;
  }

  void enter(const std::string& folder) {
    if (is_repository(folder)) {
      lists_.clear();
      read(folder, global_ignore_file());
      read(folder, folder + "/.git/info/exclude");
    }
    read(folder, folder + "/.gitignore");
  }

  bool ignores(const std::string& path, bool is_folder) const {
    for (auto list = lists_.rbegin(); list != lists_.rend(); ++list) {
      if (const std::optional<bool> verdict = (*list)->verdict(path, is_folder)) return *verdict;
    }
    return false;
  }

 private:
  void read(const std::string& folder, const std::string& path) {
    if (!is_regular_file(path)) return;
    auto patterns = std::make_shared<Patterns>(folder);
    const std::string text = replaced(read_file(path), "\uFEFF", "");
    for (const std::string_view line : split(text, '\n')) patterns->add(line);
    lists_.push_back(std::move(patterns));
  }

  std::vector<std::shared_ptr<const Patterns>> lists_;
};

void walk(Workspace& workspace, const std::string& folder, GitIgnores git, Discovery& found) {
  std::vector<FolderEntry> entries;
  try {
    entries = list_folder(folder);
    git.enter(folder);
  } catch (const ReadError& error) {
    found.unreadable_folders.push_back(error);
  }
  const Settings& settings = workspace.settings_in(folder);
  for (const FolderEntry& entry : entries) {
    const bool is_wanted = entry.is_folder ? std::ranges::count(kSkippedFolders, entry.name) == 0
                                           : is_source_name(entry.name);
    if (!is_wanted) continue;
    const std::string path = join_path(folder, entry.name);
    const auto excludes = [&](const Patterns& patterns) {
      return patterns.verdict(path, entry.is_folder).value_or(false);
    };
    if (git.ignores(path, entry.is_folder) || std::ranges::any_of(settings.exclude, excludes)) {
      continue;
    }
    if (!entry.is_folder) {
      found.files.push_back(display_path(path));
    } else if (!is_environment(path)) {
      walk(workspace, path, git, found);
    }
  }
}

}  // namespace

Discovery discover(Workspace& workspace, const std::vector<std::string>& paths,
                   bool force_exclude) {
  Discovery found;
  for (const std::string& path : paths) {
    const std::string absolute = absolute_path(workspace.name_of(path));
    if (force_exclude && workspace.settings_for(absolute).excludes(absolute)) continue;
    if (path != "-" && is_folder(absolute)) {
      walk(workspace, absolute, GitIgnores::above(absolute), found);
    } else {
      found.files.push_back(path == "-" ? path : display_path(path));
    }
  }
  std::ranges::sort(found.files);
  found.files.erase(std::unique(found.files.begin(), found.files.end()), found.files.end());
  return found;
}

}  // namespace tsensor
