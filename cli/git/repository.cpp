#include "cli/git/repository.hpp"

#include <algorithm>
#include <utility>

#include "cli/git/git_config.hpp"
#include "cli/git/git_index.hpp"
#include "cli/project/files.hpp"
#include "cli/strings.hpp"

namespace tsensor {
namespace {

/// The folder that a file of one line names, after `lead`; empty if there is no such file.
std::string folder_named_in(const std::string& file, std::string_view lead) {
  const std::string text = text_or_nothing(file);
  if (trimmed(text).empty() || !text.starts_with(lead)) return "";
  return join_path(followed(parent_of(file)), trimmed(std::string_view(text).substr(lead.size())));
}

}  // namespace

std::optional<Repository> Repository::at(const std::string& folder) {
  Repository repository;
  repository.top_ = folder;
  std::string& own = repository.own_folder_ = join_path(folder, ".git");
  if (!is_folder(own)) own = folder_named_in(own, "gitdir:");
  if (own.empty()) return std::nullopt;
  const std::string common = folder_named_in(own + "/commondir", "");
  repository.common_folder_ = common.empty() ? own : common;
  return repository;
}

std::optional<Repository> Repository::around(std::string folder) {
  for (;; folder = parent_of(folder)) {
    if (std::optional<Repository> repository = at(folder)) return repository;
    if (folder == "/") return std::nullopt;
  }
}

bool Repository::is_submodule() const {
  const std::size_t git = own_folder_.rfind("/.git/");
  return git != std::string::npos && own_folder_.find("/modules/", git) != std::string::npos;
}

std::vector<std::string> Repository::exclude_files() const {
  return {join_path(top_, GitConfig(own_folder_, common_folder_).excludes_file()),
          common_folder_ + "/info/exclude"};
}

bool Repository::tracks(const std::string& path) {
  if (!tracked_) {
    // A fault is reported once.
    tracked_.emplace();
    const bool has_long_hashes = GitConfig(own_folder_, common_folder_).has_long_hashes();
    tracked_ = paths_in_index(own_folder_, has_long_hashes);
  }
  const std::string name = relative_path(path, top_);
  const auto below = std::ranges::lower_bound(*tracked_, name + "/");
  return std::ranges::binary_search(*tracked_, name) ||
         (below != tracked_->end() && below->starts_with(name + "/"));
}

}  // namespace tsensor
