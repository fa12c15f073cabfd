#include "cli/project/workspace.hpp"

#include <fmt/core.h>

#include <utility>

#include "analyzer/rules.hpp"
#include "cli/project/configuration.hpp"
#include "cli/project/installation.hpp"
#include "cli/project/launches.hpp"
#include "cli/project/layout.hpp"

namespace tsensor {

SharedSource Workspace::open(const std::string& path) {
  if (path == "-") sources.pin(read_source(path, name_of(path)));
  SharedSource source = sources.open(name_of(path));
  const std::scoped_lock lock(mutex_);
  opened_.insert(source->path());
  suppressions_.read(*source);
  return source;
}

std::vector<Suppression> Workspace::suppressions_of(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  return suppressions_.of(name);
}

void Workspace::recall(const std::string& name, std::vector<Suppression> suppressions) {
  const std::scoped_lock lock(mutex_);
  opened_.insert(name);
  suppressions_.set(name, std::move(suppressions));
}

std::string Workspace::name_of(const std::string& path) const {
  return display_path(path == "-" ? options_.stdin_name : path);
}

const Settings& Workspace::settings_for(const std::string& path) {
  return settings_in(parent_of(absolute_path(path)));
}

const Settings& Workspace::settings_in(const std::string& folder) {
  const std::scoped_lock lock(mutex_);
  const bool has_one = options_.is_isolated || options_.configuration;
  return *find_settings(has_one ? "/" : absolute_path(folder));
}

CheckOptions Workspace::options_for(const std::string& path) {
  const Settings& settings = settings_for(path);
  const std::string absolute = absolute_path(path);
  CheckOptions options{.mode = settings.mode.value_or(Mode::Auto)};
  options.evaluator.search_paths = settings.search_paths;
  options.evaluator.files = &sources;
  options.evaluator.project = project_of(parent_of(absolute));
  options.evaluator.memory_limit = settings.memory_limit.value_or(SIZE_MAX);
  options.evaluator.time_limit = settings.time_limit;
  const std::string& project = options.evaluator.project.folder;
  options.evaluator.installation =
      installation_for(settings, project.empty() ? absolute_path(".") : project);
  options.evaluator.data_paths = settings.data_paths;
  options.evaluator.launch.variables.assign(settings.variables.begin(), settings.variables.end());
  options.launches = launches_of(absolute, settings, options.evaluator);
  for (EntryPlace& entry : entries_for(path)) options.entries.push_back(std::move(entry.source));
  for (const Rule& rule : rules()) {
    if (!rule.is_default && settings.reports(rule.code, absolute)) {
      options.extra_codes.emplace(rule.code);
    }
  }
  options.drop_unseen = [this](std::vector<Diagnostic>& diagnostics) {
    std::erase_if(diagnostics, [this](const Diagnostic& found) {
      if (!is_reported(found.code, found.location.file)) return true;
      const std::scoped_lock lock(mutex_);
      return is_suppressed(found);
    });
    if (drop_unprinted) drop_unprinted(diagnostics);
  };
  return options;
}

std::vector<EntryPlace> Workspace::entries_for(const std::string& path) {
  const Settings& settings = settings_for(path);
  const std::string file = settings.entries.contains("") ? "" : absolute_path(path);
  if (!settings.entries.contains(file)) return {};
  const std::vector<std::string>& texts = settings.entries.at(file);
  const std::string owner = file.empty() ? "" : " for " + last_name_of(file);
  std::vector<EntryPlace> entries;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const std::string number = texts.size() == 1 ? "" : fmt::format(" {}", i + 1);
    entries.push_back(
        {parse_source(fmt::format("<entry{}{}>", number, owner), texts[i]),
         file.empty() ? Location::start_of(path) : settings.entry_places.at(file)[i]});
  }
  return entries;
}

bool Workspace::is_reported(std::string_view code, const std::string& path) {
  return settings_for(path).reports(code, absolute_path(path));
}

void Workspace::finish(Report& report) {
  std::vector<Diagnostic>& diagnostics = report.diagnostics;
  std::erase_if(diagnostics, [&](const Diagnostic& found) { return is_suppressed(found); });
  for (const std::string& path : std::exchange(opened_, {})) {
    for (Suppressions::Unused& unused : suppressions_.unused(path)) {
      if (find_rule(unused.code) == nullptr || is_reported(unused.code, path)) {
        diagnostics.push_back(std::move(unused.warning));
      }
    }
  }
  suppressions_ = {};
  std::erase_if(diagnostics, [&](const Diagnostic& diagnostic) {
    return !is_reported(diagnostic.code, diagnostic.location.file);
  });
  for (Diagnostic& diagnostic : diagnostics) {
    const auto& severities = settings_for(diagnostic.location.file).severities;
    const auto chosen = severities.find(diagnostic.code);
    if (chosen != severities.end() && !is_tool_failure(diagnostic.code)) {
      diagnostic.severity = chosen->second;
    }
  }
  sort_and_merge(diagnostics);
}

void Workspace::forget_settings() {
  const std::scoped_lock lock(mutex_);
  folders_.clear();
  projects_.clear();
  installations_.clear();
}

std::set<std::string> Workspace::dependencies() const {
  std::set<std::string> paths = sources.paths_asked();
  const std::scoped_lock lock(mutex_);
  paths.insert(configuration_paths_.begin(), configuration_paths_.end());
  return paths;
}

Workspace::SharedSettings Workspace::find_settings(const std::string& folder) {
  if (const auto known = folders_.find(folder); known != folders_.end()) return known->second;
  const std::optional<Settings> own = configuration_in(folder);
  SharedSettings settings =
      own || folder == "/"
          ? std::make_shared<Settings>(own.value_or(Settings()).overridden_by(options_.overrides))
          : find_settings(parent_of(folder));
  if (own && settings->python && !settings->has_no_site_packages)
    require_environment(*settings->python);
  return folders_[folder] = std::move(settings);
}

Project Workspace::project_of(const std::string& folder) {
  const std::scoped_lock lock(mutex_);
  for (std::string above = folder; above != "/"; above = parent_of(above)) {
    const auto [entry, is_new] = projects_.try_emplace(above);
    if (is_new) entry->second = project_at(sources, above);
    if (const std::optional<Project>& project = entry->second) return *project;
  }
  return {};
}

Installation Workspace::installation_for(const Settings& settings, const std::string& project) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = installations_.try_emplace({&settings, project});
  if (is_new) entry->second = find_installation(settings, project);
  return entry->second;
}

std::optional<Settings> Workspace::configuration_in(const std::string& folder) {
  if (options_.is_isolated) return std::nullopt;
  if (options_.configuration) {
    configuration_paths_.insert(*options_.configuration);
    return read_configuration(*options_.configuration);
  }
  for (const std::string_view name : {kConfigurationFile, kPythonProjectFile}) {
    const std::string path = join_path(folder, name);
    configuration_paths_.insert(path);
    if (!is_regular_file(path)) continue;
    if (std::optional<Settings> settings = read_configuration(path)) return settings;
  }
  return std::nullopt;
}

bool Workspace::is_suppressed(const Diagnostic& diagnostic) {
  if (is_tool_failure(diagnostic.code)) return false;
  const auto read_comments = [&](const Location& location) {
    if (suppressions_.has_read(location.file)) return;
    if (const SharedSource source = sources.try_open(location.file)) suppressions_.read(*source);
  };
  read_comments(diagnostic.location);
  for (const Location& call : diagnostic.called_from) read_comments(call);
  return suppressions_.silence(diagnostic);
}

}  // namespace tsensor
