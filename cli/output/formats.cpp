#include "cli/output/formats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "cli/output/text.hpp"
#include "cli/strings.hpp"

namespace tsensor {
namespace {

std::string github_data(std::string_view text) {
  // The runner also acts on `##[command]` anywhere in a line.
  return replaced(replaced(replaced(text, "%", "%25"), "\n", "%0A"), "##[", "## [");
}

std::string github_property(std::string_view text) {
  return replaced(replaced(github_data(printable(text)), ":", "%3A"), ",", "%2C");
}

std::string render_github(const Report& report) {
  std::string out;
  for (const Diagnostic& diagnostic : report.diagnostics) {
    const Location& at = diagnostic.location;
    std::string properties =
        fmt::format("title=tsensor ({}),file={}", diagnostic.code, github_property(at.file));
    // A notebook's lines are not those of its file, and columns are allowed only within one line.
    if (at.cell == 0) properties += fmt::format(",line={},endLine={}", at.begin.line, at.end.line);
    if (at.cell == 0 && at.begin.line == at.end.line) {
      properties += fmt::format(",col={},endColumn={}", at.begin.column, at.end.column);
    }
    out += fmt::format(
        "::{} {}::{}\n",
        diagnostic.severity == Severity::Note ? "notice" : name_of(diagnostic.severity), properties,
        github_data(printable(position_text(at)) + ": " + plain_details(diagnostic)));
  }
  return out;
}

std::string junit_case(const Diagnostic& diagnostic) {
  const Location& at = diagnostic.location;
  const std::string body = xml_escaped(render_diagnostic(diagnostic, {}));
  const std::string outcome =
      diagnostic.severity == Severity::Note
          ? fmt::format("<system-out>{}</system-out>", body)
          : fmt::format(R"(<failure type="{}" message="{}">{}</failure>)",
                        name_of(diagnostic.severity), xml_escaped(diagnostic.message), body);
  return fmt::format(
      "    <testcase name=\"{} at {}\" classname=\"{}\">\n      {}\n    </testcase>\n",
      diagnostic.code, xml_escaped(position_text(at)), xml_escaped(at.file), outcome);
}

std::string render_junit(const Report& report) {
  struct Suite {
    std::string cases;
    int tests = 0;
    int failures = 0;
  };
  std::map<std::string, Suite> suites;
  for (const Diagnostic& diagnostic : report.diagnostics) {
    Suite& suite = suites[diagnostic.location.file];
    suite.cases += junit_case(diagnostic);
    ++suite.tests;
    suite.failures += diagnostic.severity == Severity::Note ? 0 : 1;
  }
  // Readers take a report without tests for a broken run.
  if (suites.empty()) {
    suites["tsensor"] = {"    <testcase name=\"no errors\" classname=\"tsensor\"/>\n", 1};
  }
  Suite all;
  for (const auto& [file, suite] : suites) {
    all.cases += fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"0\">\n{}  </testsuite>\n",
        xml_escaped(file), suite.tests, suite.failures, suite.cases);
    all.tests += suite.tests;
    all.failures += suite.failures;
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<testsuites name=\"tsensor\" tests=\"{}\" failures=\"{}\" errors=\"0\">\n{}</testsuites>\n",
      all.tests, all.failures, all.cases);
}

}  // namespace

std::vector<std::string> format_names() {
  return {"text", "concise", "json", "github", "gitlab", "junit", "sarif"};
}

std::string render(const Report& report, std::string_view format, Palette palette) {
  if (format == "concise") return render_concise(report, palette);
  if (format == "json") return render_json(report, false);
  if (format == "github") return render_github(report);
  if (format == "gitlab") return render_gitlab(report);
  if (format == "junit") return render_junit(report);
  if (format == "sarif") return render_sarif(report);
  return render_text(report, palette);
}

std::string xml_escaped(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) lines.push_back(printable(line));
  std::string out = joined(lines, "\n");
  for (const auto& [letter, entity] :
       {std::pair("&", "&amp;"), {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}}) {
    out = replaced(out, letter, entity);
  }
  return out;
}

}  // namespace tsensor
