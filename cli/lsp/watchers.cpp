#include "cli/lsp/watchers.hpp"

#include <algorithm>
#include <string_view>

#include "cli/lsp/fields.hpp"
#include "cli/project/files.hpp"
#include "cli/uri.hpp"
#include "interpreter/files/file_system.hpp"

namespace tsensor::lsp {
namespace {

/// The system has only so many watches for all of a user's programs.
constexpr std::size_t kMostFoldersWatched = 200;

}  // namespace

Watchers::Watchers(const Json& client) {
  const Json& abilities = field(client, "capabilities", "workspace", "didChangeWatchedFiles");
  are_supported_ = field(abilities, "dynamicRegistration") == true;
  takes_folders_ = are_supported_ && field(abilities, "relativePatternSupport") == true;
  const auto add_root = [&](const Json& uri) {
    if (!uri.is_string()) return;
    if (const auto path = path_of(uri.get<std::string>())) roots_.push_back(absolute_path(*path));
  };
  add_root(field(client, "rootUri"));
  for (const Json& folder : field(client, "workspaceFolders")) add_root(field(folder, "uri"));
}

std::optional<Json> Watchers::watch_workspace() {
  if (!are_supported_) return std::nullopt;
  return registration_of(Json::array({{{"globPattern", "**/*"}}}));
}

std::optional<Json> Watchers::watch_more(const Dependencies& dependencies) {
  if (!takes_folders_) return std::nullopt;
  Json watchers = Json::array();
  for (const std::string_view each : dependencies.folders()) {
    // Installing or upgrading a package shows in the folder that holds it.
    if (each.find("-packages/") != std::string_view::npos) continue;
    const std::string folder(each);
    const auto holds_it = [&](const std::string& root) { return folder_holds(root, folder); };
    if (folders_.size() >= kMostFoldersWatched || folders_.contains(folder) ||
        std::ranges::any_of(roots_, holds_it) || !is_folder(folder))
      continue;
    folders_.insert(folder);
    watchers.push_back({{"globPattern", {{"baseUri", uri_of(folder)}, {"pattern", "*"}}}});
  }
  if (watchers.empty()) return std::nullopt;
  return registration_of(watchers);
}

Json Watchers::registration_of(const Json& watchers) {
  const Json registration = {{"id", "files-" + std::to_string(++registrations_)},
                             {"method", "workspace/didChangeWatchedFiles"},
                             {"registerOptions", {{"watchers", watchers}}}};
  return {{"registrations", Json::array({registration})}};
}

}  // namespace tsensor::lsp
