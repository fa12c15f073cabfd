#include "cli/project/baseline.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "analyzer/cause.hpp"
#include "cli/json.hpp"
#include "cli/project/files.hpp"
#include "cli/project/settings.hpp"

namespace tsensor {
namespace {

constexpr int kVersion = 1;

/// For each file, named from the baseline's folder, the fingerprints in it.
using Baseline = std::map<std::string, std::multiset<std::string>>;

Baseline read_baseline(const std::string& path) {
  try {
    const Json document = Json::parse(read_file(path));
    if (document.at("version") == kVersion) return document.at("files").get<Baseline>();
  } catch (const Json::exception&) {
  }
  throw UsageError(fmt::format("{} is not a baseline that this version wrote", display_path(path)));
}

/// JSON cannot hold a name that is not UTF-8, so names are compared as they would be written.
std::string name_in(const std::string& baseline, const std::string& file) {
  return Json::parse(dump(relative_path(file, parent_of(baseline)))).get<std::string>();
}

}  // namespace

std::string fingerprint_of(const Diagnostic& diagnostic) {
  return fmt::format("{}: {}", diagnostic.code, compact_source(diagnostic.location.text()));
}

int apply_baseline(const std::string& path, Report& report) {
  if (!is_regular_file(path)) {
    throw UsageError(fmt::format("there is no baseline at {}; add --update-baseline to write it",
                                 display_path(path)));
  }
  Baseline baseline = read_baseline(path);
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
    found[name_in(path, diagnostic.location.file)].insert(fingerprint_of(diagnostic));
  }
  found.merge(baseline);
  write_atomically(path, dump({{"version", kVersion}, {"files", found}}, 2) + "\n");
}

}  // namespace tsensor
