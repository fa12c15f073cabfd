#include "cli/git/git_ignores.hpp"

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <utility>

#include "cli/project/files.hpp"
#include "cli/strings.hpp"

namespace tsensor {
namespace {

/// Git compares a pattern with paths that have no empty part and no `.`, so these match nothing.
bool names_no_path(std::string_view line) {
  line = pattern_in(line);
  if (line.starts_with('!')) line.remove_prefix(1);
  if (line.starts_with('/')) line.remove_prefix(1);
  if (line.ends_with('/')) line.remove_suffix(1);
  return std::ranges::any_of(split(line, '/'),
                             [](std::string_view part) { return part.empty() || part == "."; });
}

}  // namespace

GitIgnores GitIgnores::above(const std::string& folder) {
  GitIgnores ignores;
  const std::optional<Repository> repository = Repository::around(folder);
  std::vector<std::string> ancestors = {folder};
  while (repository && ancestors.back() != repository->top())
    ancestors.push_back(parent_of(ancestors.back()));
  for (; ancestors.size() > 1; ancestors.pop_back()) ignores.enter(ancestors.back());
  return ignores;
}

void GitIgnores::enter(const std::string& folder) {
  if (std::optional<Repository> repository = Repository::at(folder)) {
    *this = GitIgnores();
    repository_ = std::make_shared<Repository>(std::move(*repository));
    for (const std::string& file : repository_->exclude_files()) read(folder, file);
  }
  // Git follows no link here.
  std::error_code ignored;
  const std::string own = join_path(folder, ".gitignore");
  if (!std::filesystem::is_symlink(own, ignored)) read(folder, own);
}

bool GitIgnores::matches(const std::string& path, bool is_folder) const {
  if (matches_all_) return true;
  for (auto list = lists_.rbegin(); list != lists_.rend(); ++list) {
    if (const std::optional<bool> verdict = (*list)->verdict(path, is_folder)) return *verdict;
  }
  return false;
}

void GitIgnores::read(const std::string& folder, const std::string& path) {
  if (!is_regular_file(path)) return;
  auto patterns = std::make_shared<Patterns>(folder);
  const std::string text = replaced(read_file(path), "\uFEFF", "");
  for (const std::string_view line : split(text, '\n'))
    if (!names_no_path(line)) patterns->add(line);
  lists_.push_back(std::move(patterns));
}

}  // namespace tsensor
