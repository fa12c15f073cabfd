#include "cli/output/checkout.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <optional>
#include <type_traits>
#include <utility>

#include "cli/cache/serialisation.hpp"
#include "cli/git/repository.hpp"
#include "cli/project/layout.hpp"

namespace tsensor {
namespace {

/// Calls `visit` for each Location in `value`, however deep.
template <typename T, typename Visit>
void each_location(T& value, const Visit& visit) {
  if constexpr (std::is_same_v<T, Location>) {
    visit(value);
  } else if constexpr (serialisation::Optional<T>) {
    if (value) each_location(*value, visit);
  } else if constexpr (requires { value.push_back(value.back()); }) {
    for (auto& item : value) each_location(item, visit);
  } else if constexpr (std::is_aggregate_v<T>) {
    serialisation::each_field(value, [&](auto& field) { each_location(field, visit); });
  }
}

/// The top of the repository that holds `folder`, or else of its outermost project.
std::optional<std::string> top_above(const std::string& folder) {
  std::optional<Repository> repository = Repository::around(folder);
  while (repository && repository->is_submodule() && repository->top() != "/")
    repository = Repository::around(parent_of(repository->top()));
  if (repository) return repository->top();
  FileSystem files;
  std::optional<std::string> top;
  for (std::string above = folder; above != "/"; above = parent_of(above))
    if (project_at(files, above)) top = above;
  return top;
}

/// The folders that may be the top of the checkout, likeliest first. `variable` is the one in which
/// the service names it.
std::vector<std::string> tops_for(const std::vector<std::string>& files, const char* variable) {
  const std::string current = absolute_path(".");
  std::string common = files.empty() ? current : parent_of(absolute_path(files.front()));
  for (const std::string& file : files)
    while (!folder_holds(common, absolute_path(file))) common = parent_of(common);
  std::vector<std::string> tops;
  if (const char* checkout = std::getenv(variable)) tops.push_back(absolute_path(checkout));
  for (const std::string& folder : {followed(common), current})
    if (std::optional<std::string> top = top_above(folder)) tops.push_back(std::move(*top));
  tops.push_back(current);
  return tops;
}

std::string path_in_checkout(const std::string& file, const std::vector<std::string>& tops) {
  const std::string given = absolute_path(file), real = followed(given);
  for (const std::string& top : tops) {
    for (const std::string& path : {real, given})
      if (const std::optional<std::string> below = path_below(path, top)) return *below;
  }
  return file;
}

void move_to(Location& location, const Location& place) {
  location.file = place.file;
  location.begin = place.begin;
  location.end = place.end;
  location.cell = place.cell;
}

/// Text that is in no file is placed where it was given: an entry, or what `exec` runs.
void place_in_files(Diagnostic& diagnostic, const std::vector<EntryPlace>& entries) {
  const auto entry_at = [&](const Location& at) {
    return std::ranges::find_if(entries, [&](const EntryPlace& entry) {
      return entry.source->path() == at.file &&
             entry.source->text().find(at.lines) != std::string::npos;
    });
  };
  // An edit to an entry is no edit to those places of the file.
  std::erase_if(diagnostic.hints, [&](const Hint& hint) {
    if (!is_made_up_name(hint.location.file)) return false;
    diagnostic.notes.push_back({hint.message});
    return true;
  });
  if (const auto entry = entry_at(diagnostic.location); entry != entries.end())
    diagnostic.notes.insert(diagnostic.notes.begin(), {"in the entry " + entry->source->text()});
  each_location(diagnostic, [&](Location& at) {
    if (const auto entry = entry_at(at); entry != entries.end()) move_to(at, entry->place);
  });
  const std::vector<Location>& calls = diagnostic.called_from;
  const auto call = std::find_if(calls.rbegin(), calls.rend(),
                                 [](const Location& at) { return !is_made_up_name(at.file); });
  if (call == calls.rend()) return;
  each_location(diagnostic, [place = *call](Location& at) {
    if (is_made_up_name(at.file)) move_to(at, place);
  });
}

}  // namespace

void fit_to_checkout(Findings& findings, std::string_view format) {
  if (format != "github" && format != "sarif" && format != "gitlab") return;
  const std::vector<std::string> tops =
      tops_for(findings.finished, format == "gitlab" ? "CI_PROJECT_DIR" : "GITHUB_WORKSPACE");
  std::map<std::string, std::string> paths;
  const auto rename = [&](Location& at) {
    if (is_made_up_name(at.file)) return;
    const auto [entry, is_new] = paths.try_emplace(at.file);
    if (is_new) entry->second = path_in_checkout(at.file, tops);
    at.file = entry->second;
  };
  std::vector<Diagnostic>& diagnostics = findings.report.diagnostics;
  each_location(diagnostics, rename);
  // A file may have been checked under several names.
  sort_and_merge(diagnostics);
  for (EntryPlace& entry : findings.entries) rename(entry.place);
  for (Diagnostic& diagnostic : diagnostics) place_in_files(diagnostic, findings.entries);
}

}  // namespace tsensor
