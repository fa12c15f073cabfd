#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "analyzer/driver.hpp"
#include "cli/project/settings.hpp"
#include "cli/project/sources.hpp"
#include "cli/project/suppressions.hpp"

namespace tsensor {

/// An entry's text, and where a real file gives it or is its subject.
struct EntryPlace {
  SharedSource source;
  Location place;
};

/// The user's files and the settings that hold for each. Threads may share one.
class Workspace {
 public:
  struct Options {
    Settings overrides;
    /// Without it, each file has the nearest configuration above it.
    std::optional<std::string> configuration;
    bool is_isolated = false;
    std::string stdin_name = "<stdin>";
    std::optional<CacheFolder> cache;
  };

  explicit Workspace(Options options) : sources(options.cache), options_(std::move(options)) {}

  /// Opens a file to check; `-` is standard input. Throws ReadError.
  SharedSource open(const std::string& path);
  /// The comments of a file that was opened, by its name.
  std::vector<Suppression> suppressions_of(const std::string& name) const;
  /// Takes the place of `open` for a file whose result is known.
  void recall(const std::string& name, std::vector<Suppression> suppressions);
  const std::optional<CacheFolder>& cache() const { return options_.cache; }
  /// What output calls the file at `path`.
  std::string name_of(const std::string& path) const;
  /// Throws UsageError if the configuration is wrong.
  const Settings& settings_for(const std::string& path);
  const Settings& settings_in(const std::string& folder);
  CheckOptions options_for(const std::string& path);
  std::vector<EntryPlace> entries_for(const std::string& path);

  /// Applies suppression comments, selection and severities to the report on the files opened since
  /// the last call, and sorts it.
  void finish(Report& report);
  /// Makes later calls read the configuration again. Earlier settings are no longer valid.
  void forget_settings();
  /// The sources and configuration files that the results so far depend on.
  std::set<std::string> dependencies() const;

  Sources sources;
  /// Erases what the command will print no notes or hints for, though the settings report it.
  std::function<void(std::vector<Diagnostic>&)> drop_unprinted;

 private:
  using SharedSettings = std::shared_ptr<const Settings>;

  SharedSettings find_settings(const std::string& folder);
  std::optional<Settings> configuration_in(const std::string& folder);
  /// The nearest project that holds `folder`.
  Project project_of(const std::string& folder);
  /// `project` is the folder that may hold a `.venv`.
  Installation installation_for(const Settings& settings, const std::string& project);
  bool is_reported(std::string_view code, const std::string& path);
  bool is_suppressed(const Diagnostic& diagnostic);

  Options options_;
  mutable std::mutex mutex_;
  std::map<std::string, SharedSettings> folders_;
  std::map<std::string, std::optional<Project>> projects_;
  std::map<std::pair<const Settings*, std::string>, Installation> installations_;
  std::set<std::string> configuration_paths_;
  std::set<std::string> opened_;
  Suppressions suppressions_;
};

}  // namespace tsensor
