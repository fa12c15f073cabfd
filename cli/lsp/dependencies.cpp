#include "cli/lsp/dependencies.hpp"

#include <algorithm>

#include "cli/project/files.hpp"
#include "interpreter/syntax/name.hpp"

namespace tsensor::lsp {

void Dependencies::add(const std::string& path, Aspect aspect) {
  uses_.emplace(Name(path.starts_with('/') ? path : absolute_path(path)).text(), aspect);
}

bool Dependencies::are_touched_by(const FileChange& change) const {
  if (change.aspect != Aspect::Presence) return uses_.contains({change.path, change.aspect});
  const auto first_from = [&](std::string_view path) {
    const auto found = uses_.lower_bound({path, Aspect::Source});
    return found != uses_.end() ? found->first : "";
  };
  // When a folder comes or goes, the client need not name what is in it.
  const std::string inside = change.path + "/";
  return first_from(change.path) == change.path || first_from(inside).starts_with(inside) ||
         uses_.contains({parent_of(change.path), Aspect::Entries});
}

bool Dependencies::are_touched_by(const std::vector<FileChange>& changes) const {
  return std::ranges::any_of(changes, [&](const FileChange& each) { return are_touched_by(each); });
}

std::set<std::string_view> Dependencies::folders() const {
  std::set<std::string_view> folders;
  for (const auto& [path, aspect] : uses_) {
    const std::size_t parent = std::max<std::size_t>(path.rfind('/'), 1);
    folders.insert(aspect == Aspect::Entries ? path : path.substr(0, parent));
  }
  return folders;
}

}  // namespace tsensor::lsp
