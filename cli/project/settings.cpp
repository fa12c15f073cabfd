#include "cli/project/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include "analyzer/rules.hpp"
#include "cli/strings.hpp"
#include "cli/usage_error.hpp"

namespace tsensor {
namespace {

/// Removes a positive number from the front of `text`.
std::optional<double> take_number(std::string_view& text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || !std::isfinite(number) || number <= 0) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

}  // namespace

Settings Settings::overridden_by(const Settings& other) const {
  Settings merged = *this;
  if (other.mode) merged.mode = other.mode;
  if (other.memory_limit) merged.memory_limit = other.memory_limit;
  if (other.time_limit) merged.time_limit = other.time_limit;
  if (other.baseline) merged.baseline = other.baseline;
  if (!other.entries.empty()) {
    merged.entries = other.entries;
    merged.entry_places = other.entry_places;
  }
  if (!other.launches.empty()) merged.launches = other.launches;
  for (const auto& [name, value] : other.variables) merged.variables[name] = value;
  merged.data_paths.insert(merged.data_paths.end(), other.data_paths.begin(),
                           other.data_paths.end());
  if (other.python || other.has_no_site_packages) {
    merged.python = other.python;
    merged.has_no_site_packages = other.has_no_site_packages;
  }
  merged.search_paths.insert(merged.search_paths.begin(), other.search_paths.begin(),
                             other.search_paths.end());
  merged.exclude.insert(merged.exclude.end(), other.exclude.begin(), other.exclude.end());
  if (other.select) {
    merged.select = other.select;
    merged.extend_select.clear();
    merged.ignore.clear();
  }
  for (const std::string& code : other.extend_select) {
    merged.extend_select.insert(code);
    merged.ignore.erase(code);
  }
  merged.ignore.insert(other.ignore.begin(), other.ignore.end());
  merged.error_on_warning = error_on_warning || other.error_on_warning;
  return merged;
}

bool Settings::excludes(const std::string& path, bool is_folder) const {
  return std::ranges::any_of(exclude,
                             [&](const Patterns& list) { return list.covers(path, is_folder); });
}

bool Settings::reports(std::string_view code, const std::string& path) const {
  if (is_tool_failure(code)) return true;
  if (ignore.contains(code)) return false;
  for (const auto& [files, codes] : per_file_ignores) {
    if (codes.contains(code) && files.covers(path)) return false;
  }
  if (extend_select.contains(code)) return true;
  const Rule* rule = find_rule(code);
  return select ? select->contains(code) : rule == nullptr || rule->is_default;
}

Mode parse_mode(std::string_view name) {
  constexpr std::array<std::string_view, 3> kNames = {"auto", "static", "dynamic"};
  const auto* const found = std::ranges::find(kNames, name);
  if (found == kNames.end()) throw UsageError(unknown_word("mode", name, kNames));
  return static_cast<Mode>(found - kNames.begin());
}

void add_code(Codes& codes, std::string_view code) {
  for (const Rule& rule : rules()) {
    if (rule.code == code || (code == "ALL" && rule.severity != Severity::Note)) {
      codes.emplace(rule.code);
    }
  }
  if (code != "ALL" && !codes.contains(code)) throw UsageError(unknown_code(code));
}

std::size_t parse_memory(std::string_view text) {
  constexpr double kMostBytes = 1e18;
  std::string_view rest = text;
  const std::optional<double> number = take_number(rest);
  std::string unit(trimmed(rest));
  for (char& letter : unit) letter = static_cast<char>(std::toupper(letter));
  double scale = 1;
  for (const std::string prefix : {"", "K", "M", "G", "T"}) {
    if (number && (unit == prefix || unit == prefix + "B" || unit == prefix + "IB")) {
      return static_cast<std::size_t>(std::min(*number * scale, kMostBytes));
    }
    scale *= 1024;
  }
  throw UsageError(fmt::format("'{}' is not an amount of memory, such as 512M or 4G", text));
}

std::chrono::milliseconds parse_seconds(std::string_view text) {
  constexpr double kMostSeconds = 1e9;
  std::string_view rest = text;
  const std::optional<double> seconds = take_number(rest);
  if (!seconds || !(rest.empty() || rest == "s")) {
    throw UsageError(fmt::format("'{}' is not a number of seconds, such as 30 or 0.5", text));
  }
  return std::chrono::milliseconds(
      std::llround(std::ceil(std::min(*seconds, kMostSeconds) * 1000)));
}

bool is_tool_failure(std::string_view code) {
  return code == "unreadable-file" || code == "internal-error" || code == "unknown-condition";
}

bool cuts_check_short(std::string_view code) {
  return is_tool_failure(code) || code == "limit-exceeded";
}

}  // namespace tsensor
