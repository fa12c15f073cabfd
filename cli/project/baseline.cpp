#include "cli/project/baseline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "analyzer/cause.hpp"
#include "cli/json.hpp"
#include "cli/project/files.hpp"
#include "cli/project/settings.hpp"
#include "cli/project/writing.hpp"
#include "cli/strings.hpp"

namespace tsensor {
namespace {

constexpr int kVersion = 1;

/// For each file, named from the baseline's folder, the diagnostics in it.
using Baseline = std::map<std::string, std::multiset<std::string>>;

Baseline read_baseline(const std::string& path) {
  const std::string text = read_file(path);
  refuse_lfs_pointer(display_path(path), text);
  if (trimmed(text).empty()) {
    throw UsageError(
        fmt::format("{} is empty; add --update-baseline to write it", display_path(path)));
  }
  std::string reason;
  try {
    const Json document = Json::parse(text);
    const Json& version = document.at("version");
    if (version == kVersion) return document.at("files").get<Baseline>();
    reason = fmt::format("it has version {}, and this release reads version {}", dump(version),
                         kVersion);
  } catch (const Json::exception& error) {
    reason = error.what();
    reason.erase(0, reason.find("] ") + 2);
  }
  throw UsageError(fmt::format("{} cannot be read as a baseline: {}", display_path(path), reason));
}

std::string entry_for(const Diagnostic& diagnostic) {
  return fmt::format("{}: {}", diagnostic.code, compact_source(diagnostic.location.text()));
}

/// Leaves out what a formatter changes: spaces, the kind of quotes and trailing commas.
std::string without_style(std::string entry) {
  std::erase(entry, ' ');
  std::ranges::replace(entry, '\'', '"');
  return replaced(replaced(entry, ",)", ")"), ",]", "]");
}

/// JSON cannot hold a name that is not UTF-8, so names are compared as they would be written.
std::string name_in(const std::string& baseline, const std::string& file) {
  if (is_made_up_name(file)) return file;
  const std::string folder = parent_of(baseline), path = absolute_path(file);
  const std::string name =
      path_below(path, folder)
          .value_or(relative_path(join_path(followed(parent_of(path)), last_name_of(path)),
                                  followed(folder)));
  return Json::parse(dump(name)).get<std::string>();
}

/// A name that was not UTF-8 cannot be looked for.
bool is_gone(const std::string& file) {
  return file.find("\uFFFD") == std::string::npos && is_missing(file);
}

bool belongs_in_baseline(const Diagnostic& diagnostic) {
  return diagnostic.severity != Severity::Note && !cuts_check_short(diagnostic.code);
}

/// The entries of the baseline at `path` that match no diagnostic.
struct Unmatched {
  /// Those whose file is gone, or that the check would have found again.
  Baseline stale;
  Baseline unsought;
};

Unmatched unmatched_entries(const std::string& path, const Findings& findings,
                            Workspace& workspace) {
  Baseline found;
  for (const Diagnostic& diagnostic : findings.report.diagnostics) {
    if (belongs_in_baseline(diagnostic))
      found[name_in(path, diagnostic.location.file)].insert(fingerprint_of(diagnostic));
  }
  std::map<std::string, std::string> finished;
  for (const std::string& file : findings.finished) finished[name_in(path, file)] = file;
  for (const auto& [entry, place] : findings.entries) finished[entry->path()] = place.file;

  Unmatched unmatched;
  const bool has_entries = is_regular_file(path) && !trimmed(read_file(path)).empty();
  for (const auto& [name, entries] : has_entries ? read_baseline(path) : Baseline()) {
    const auto checked = finished.find(name);
    const bool is_checked = checked != finished.end();
    const std::string file =
        is_checked ? absolute_path(checked->second) : join_path(parent_of(path), name);
    const bool is_lost = !is_checked && !is_made_up_name(name) && is_gone(file);
    for (const std::string& entry : entries) {
      if (!found[name].extract(without_style(entry)).empty()) continue;
      const std::string code = entry.substr(0, entry.find(':'));
      const bool was_sought = is_checked && workspace.settings_for(file).reports(code, file);
      (is_lost || was_sought || cuts_check_short(code) ? unmatched.stale : unmatched.unsought)[name]
          .insert(entry);
    }
  }
  return unmatched;
}

}  // namespace

std::string fingerprint_of(const Diagnostic& diagnostic) {
  return without_style(entry_for(diagnostic));
}

BaselineFilter baseline_filter(const std::string& path) {
  if (!is_regular_file(path)) {
    if (!is_missing(path)) {
      throw UsageError(fmt::format("the baseline {} is not a regular file", display_path(path)));
    }
    throw UsageError(fmt::format("there is no baseline at {}; add --update-baseline to write it",
                                 display_path(path)));
  }
  Baseline baseline;
  for (const auto& [file, entries] : read_baseline(path)) {
    for (const std::string& entry : entries) baseline[file].insert(without_style(entry));
  }
  return [path, baseline = std::move(baseline)](std::vector<Diagnostic>& diagnostics) {
    Baseline unmatched;
    return static_cast<int>(std::erase_if(diagnostics, [&](const Diagnostic& diagnostic) {
      const auto listed = baseline.find(name_in(path, diagnostic.location.file));
      if (listed == baseline.end() || cuts_check_short(diagnostic.code)) return false;
      auto& known = unmatched.insert(*listed).first->second;
      return !known.extract(fingerprint_of(diagnostic)).empty();
    }));
  };
}

std::vector<std::string> stale_entries(const std::string& path, const Findings& findings,
                                       Workspace& workspace) {
  std::vector<std::string> lines;
  const Unmatched unmatched = unmatched_entries(path, findings, workspace);
  for (const auto& [name, entries] : unmatched.stale)
    for (const std::string& entry : entries) lines.push_back(fmt::format("{}: {}", name, entry));
  return lines;
}

int update_baseline(const std::string& path, const Findings& findings, Workspace& workspace) {
  const UpdateLock lock(path);
  Baseline baseline = unmatched_entries(path, findings, workspace).unsought;
  for (const Diagnostic& diagnostic : findings.report.diagnostics) {
    if (belongs_in_baseline(diagnostic))
      baseline[name_in(path, diagnostic.location.file)].insert(entry_for(diagnostic));
  }
  write_atomically(path, dump({{"version", kVersion}, {"files", baseline}}, 2) + "\n");
  std::size_t count = 0;
  for (const auto& [name, entries] : baseline) count += entries.size();
  return static_cast<int>(count);
}

}  // namespace tsensor
