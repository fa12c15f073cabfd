#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "cli/json.hpp"
#include "cli/output/formats.hpp"
#include "cli/output/text.hpp"
#include "cli/project/workspace.hpp"
#include "cli/strings.hpp"
#include "tests/support/locations.hpp"
#include "tests/support/slips.hpp"

namespace tsensor::testing {
namespace {

std::string squeezed(const Json& text) {
  return replaced(replaced(text.get<std::string>(), " ", ""), "\n", "");
}

/// For a failed store the record holds only the target.
bool names_cause(const Json& diagnostic, const Json& record) {
  const std::string found = squeezed(diagnostic["expression"]);
  const std::string wanted = squeezed(record["expression"]);
  const auto is_listed = [&](const Json& operand) {
    return std::ranges::any_of(diagnostic["operands"],
                               [&](const Json& ours) { return ours["shape"] == operand["shape"]; });
  };
  return (found == wanted || found.starts_with(wanted + "=")) &&
         std::ranges::all_of(record["operands"], is_listed) &&
         diagnostic["cause"] == record.value("cause", diagnostic["cause"]);
}

void judge_broken(const Json& record, const Json& report) {
  const auto is_the_failure = [&](const Json& diagnostic) {
    return diagnostic["severity"] == "error" && diagnostic["line"] >= record["line"] &&
           diagnostic["line"] <= record.value("end_line", record["line"]) &&
           (!record.contains("expression") || names_cause(diagnostic, record));
  };
  CHECK_MESSAGE(std::ranges::any_of(report["diagnostics"], is_the_failure), "expected line ",
                record["line"].dump(), ": ", record.value("expression", ""));
}

void judge_working(const Json& record, const Json& report, const Json& options) {
  CHECK(report["summary"]["errors"].get<int>() == 0);
  if (record.contains("warning_line")) {
    CHECK(std::ranges::any_of(report["diagnostics"], [&](const Json& diagnostic) {
      return diagnostic["severity"] == "warning" && diagnostic["line"] == record["warning_line"];
    }));
  } else if (options.value("no_warnings", false)) {
    CHECK(report["summary"]["warnings"].get<int>() == 0);
  }
  if (options.value("decided", false)) CHECK(report["summary"]["undecided"].get<int>() == 0);
  const Json variables = record.value("variables", Json::object());
  for (const auto& variable : variables.items()) {
    const Json found = report["variables"].value(variable.key(), Json::object());
    for (const auto& fact : variable.value().items()) {
      CHECK_MESSAGE(found.value(fact.key(), Json()).dump() == fact.value().dump(), variable.key());
    }
  }
}

void check_case(const std::string& name, const std::string& code, const Json& record,
                const Json& options) {
  Workspace workspace(
      {.overrides = {.mode = parse_mode(options.value("mode", "auto"))}, .is_isolated = true});
  const std::string path = "case." + options.value("suffix", "tx");
  SlipDetector slips;
  INFO(name);
  Report report = check(parse_source(path, code), workspace.options_for(path), {&slips});
  workspace.finish(report);
  const std::string context = fmt::format("{}\n{}", code, render_text(report, {}));
  INFO(context);
  const Json answer = Json::parse(render_json(report, true));
  record["verdict"] == "error" ? judge_broken(record, answer)
                               : judge_working(record, answer, options);
}

void check_cases(const std::string& path) {
  const std::string options_path = parent_of(path) + "/options.json";
  const Json options =
      is_regular_file(options_path) ? Json::parse(read_file(options_path)) : Json::object();
  const std::string text = read_file(path);
  if (path.ends_with(".tx")) {
    return check_case(path, text, Json::parse(read_file(path + ".json")), options);
  }
  int number = 0;
  for (const std::string_view line : split(trimmed(text), '\n')) {
    const Json record = Json::parse(line);
    check_case(fmt::format("{}:{}", path, ++number), record["code"], record, options);
  }
}

TEST_SUITE("conformance") {
  TEST_CASE("results agree with the records") {
    static const auto paths = project_files("tests/conformance", {".tx", ".jsonl"});
    for (const std::string& path : paths) {
      SUBCASE(path.c_str()) { check_cases(project_path(path)); }
    }
  }
}

}  // namespace
}  // namespace tsensor::testing
