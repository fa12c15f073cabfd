#include "cli/output/statistics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <utility>
#include <vector>

#include "cli/json.hpp"
#include "cli/output/text.hpp"

namespace tsensor {
namespace {

struct CodeCount {
  std::string code;
  Severity severity = Severity::Error;
  int count = 0;
};

std::vector<CodeCount> counts_by_code(const Report& report) {
  std::map<std::pair<Severity, std::string>, int> counts;
  for (const Diagnostic& each : report.diagnostics) ++counts[{each.severity, each.code}];
  std::vector<CodeCount> rows;
  rows.reserve(counts.size());
  for (const auto& [kind, count] : counts) rows.push_back({kind.second, kind.first, count});
  std::ranges::stable_sort(rows, std::greater(), &CodeCount::count);
  return rows;
}

}  // namespace

std::string render_statistics(const Report& report, Palette palette) {
  const std::vector<CodeCount> rows = counts_by_code(report);
  std::string out;
  for (const auto& [code, severity, count] : rows) {
    out += fmt::format("{:>{}}  {}\n", count, std::to_string(rows.front().count).size(),
                       heading_of({.code = code, .severity = severity}, palette));
  }
  return out + render_summary(report, palette);
}

std::string render_statistics_as_json(const Report& report) {
  Json rows = Json::array();
  for (const auto& [code, severity, count] : counts_by_code(report))
    rows.push_back({{"code", code}, {"severity", name_of(severity)}, {"count", count}});
  return dump(rows, 2) + "\n";
}

}  // namespace tsensor
