#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analyzer/driver.hpp"
#include "cli/project/patterns.hpp"

namespace tsensor {

using Codes = std::set<std::string, std::less<>>;

/// What a configuration file, or the command line, asks for. Paths are absolute.
struct Settings {
  std::optional<Mode> mode;
  std::vector<std::string> search_paths;
  /// For each file, the calls to check it from; those under the empty path are for every file.
  std::map<std::string, std::vector<std::string>> entries;
  /// Where the configuration gives each of those.
  std::map<std::string, std::vector<Location>> entry_places;
  /// As `entries`, for the ways in which a script is started.
  std::map<std::string, std::vector<Launch>> launches;
  /// The known variables of a script's environment.
  std::map<std::string, std::string> variables;
  std::vector<std::string> data_paths;
  /// An environment or its interpreter.
  std::optional<std::string> python;
  bool has_no_site_packages = false;
  std::optional<std::size_t> memory_limit;
  std::optional<std::chrono::milliseconds> time_limit;

  std::vector<Patterns> exclude;
  std::optional<Codes> select;
  Codes extend_select;
  Codes ignore;
  std::vector<std::pair<Patterns, Codes>> per_file_ignores;
  std::map<std::string, Severity, std::less<>> severities;
  std::optional<std::string> baseline;
  bool error_on_warning = false;

  /// These settings, with those of the command line on top.
  Settings overridden_by(const Settings& other) const;
  bool excludes(const std::string& path, bool is_folder = false) const;
  bool reports(std::string_view code, const std::string& path) const;
};

/// These throw UsageError, with the nearest valid word where there is one.
Mode parse_mode(std::string_view name);
/// Takes one code, or `ALL`.
void add_code(Codes& codes, std::string_view code);
/// `512M`, `4G`, `1.5GiB`, or bytes.
std::size_t parse_memory(std::string_view text);
std::chrono::milliseconds parse_seconds(std::string_view text);

/// Whether a code says that a file could not be checked. Such a code cannot be turned off.
bool is_tool_failure(std::string_view code);
/// Whether a code says that all or the rest of a file went unchecked.
bool cuts_check_short(std::string_view code);

}  // namespace tsensor
