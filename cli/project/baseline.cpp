#include "cli/project/baseline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "analyzer/cause.hpp"
#include "cli/json.hpp"
#include "cli/project/files.hpp"
#include "cli/project/settings.hpp"
#include "cli/strings.hpp"

namespace tsensor {
namespace {

constexpr int kVersion = 1;

/// For each file, named from the baseline's folder, the diagnostics in it.
using Baseline = std::map<std::string, std::multiset<std::string>>;

Baseline read_baseline(const std::string& path) {
  std::string reason;
  try {
    const Json document = Json::parse(read_file(path));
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
  return Json::parse(dump(relative_path(file, parent_of(baseline)))).get<std::string>();
}

}  // namespace

std::string fingerprint_of(const Diagnostic& diagnostic) {
  return without_style(entry_for(diagnostic));
}

int apply_baseline(const std::string& path, Report& report) {
  if (!is_regular_file(path)) {
    throw UsageError(fmt::format("there is no baseline at {}; add --update-baseline to write it",
                                 display_path(path)));
  }
  Baseline baseline;
  for (const auto& [file, entries] : read_baseline(path)) {
    for (const std::string& entry : entries) baseline[file].insert(without_style(entry));
  }
  return static_cast<int>(std::erase_if(report.diagnostics, [&](const Diagnostic& diagnostic) {
    auto& known = baseline[name_in(path, diagnostic.location.file)];
    return !known.extract(fingerprint_of(diagnostic)).empty();
  }));
}

void update_baseline(const std::string& path, const Report& report,
                     const std::vector<std::string>& checked) {
  Baseline baseline = is_regular_file(path) ? read_baseline(path) : Baseline();
  std::erase_if(baseline, [&](const auto& entry) {
    return !is_regular_file(join_path(parent_of(path), entry.first));
  });
  for (const std::string& file : checked) baseline.erase(name_in(path, file));
  Baseline found;
  for (const Diagnostic& diagnostic : report.diagnostics) {
    if (diagnostic.severity == Severity::Note || is_tool_failure(diagnostic.code)) continue;
    found[name_in(path, diagnostic.location.file)].insert(entry_for(diagnostic));
  }
  found.merge(baseline);
  write_atomically(path, dump({{"version", kVersion}, {"files", found}}, 2) + "\n");
}

}  // namespace tsensor
