#include <fmt/core.h>

#include <cstdint>
#include <map>

#include "analyzer/hints/edit.hpp"
#include "analyzer/rules.hpp"
#include "cli/commands/command.hpp"
#include "cli/json.hpp"
#include "cli/output/formats.hpp"
#include "cli/output/text.hpp"
#include "cli/project/baseline.hpp"
#include "cli/strings.hpp"
#include "cli/uri.hpp"

namespace tsensor {
namespace {

constexpr int kJsonVersion = 1;

template <typename Items, typename Convert>
Json array_of(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

Json with_line(Json object, const Location& location) {
  object["file"] = location.file;
  if (location.cell != 0) object["cell"] = location.cell;
  object["line"] = location.begin.line;
  return object;
}

Json with_range(Json object, const Location& location) {
  object = with_line(std::move(object), location);
  object["column"] = location.begin.column;
  object["end_line"] = location.end.line;
  object["end_column"] = location.end.column;
  return object;
}

Json with_tensor(Json object, const TensorSummary& tensor) {
  const auto size_of = [](const TensorSummary::Axis& axis) {
    if (axis.number) return Json(*axis.number);
    return axis.text == "?" ? Json() : Json(axis.text);
  };
  object["shape"] = tensor.is_shape_unknown() ? Json() : array_of(tensor.axes, size_of);
  object["dtype"] = tensor.dtype == DType::Unknown ? Json() : Json(name_of(tensor.dtype));
  return object;
}

Json json_of(const Diagnostic& diagnostic) {
  Json object = with_range({{"code", diagnostic.code}, {"severity", name_of(diagnostic.severity)}},
                           diagnostic.location);
  object["expression"] = diagnostic.location.text();
  object["message"] = diagnostic.message;
  object["cause"] = diagnostic.cause.empty() ? Json() : Json(diagnostic.cause);
  object["operands"] = array_of(diagnostic.operands, [](const TensorOperand& operand) {
    return with_tensor({{"text", operand.text}}, operand.tensor);
  });
  object["called_from"] =
      array_of(diagnostic.called_from, [](const Location& call) { return with_line({}, call); });
  object["notes"] = array_of(diagnostic.notes, [](const Note& note) {
    if (!note.location)
      return Json{{"message", note.message}, {"file", nullptr}, {"line", nullptr}};
    Json placed = with_line({{"message", note.message}}, *note.location);
    if (note.has_excerpt) placed["excerpt"] = note.location->lines;
    return placed;
  });
  object["hints"] = array_of(diagnostic.hints, [](const Hint& hint) {
    Json edit =
        with_range({{"message", hint.message}, {"replacement", hint.replacement}}, hint.location);
    if (hint.location.file == hints::kCommandLine) edit["replaces"] = hint.location.lines;
    return edit;
  });
  if (!diagnostic.launch.empty()) object["launch"] = diagnostic.launch;
  return object;
}

Json json_of_network(const UncheckedNetwork& network) {
  return with_line({{"name", network.name}}, network.location);
}

/// Adds the ranked causes, and to each undecided site its own.
void add_causes(Json& document, const Report& report) {
  const auto json_of_remedy = [](const Remedy& remedy) {
    return Json{{"advice", remedy.advice}, {"text", remedy.text}};
  };
  Json causes = Json::array();
  for (const RankedCause& ranked : rank_causes(report.unseen, report.diagnostics)) {
    const RootCause& cause = ranked.cause;
    Json object =
        with_range({{"index", causes.size()}, {"kind", cause.kind}, {"message", cause.message}},
                   cause.location);
    for (const std::size_t note : ranked.notes)
      document["diagnostics"][note]["root_cause"] = object;
    object["undecided"] = ranked.notes.size();
    object["networks"] = array_of(ranked.networks, json_of_network);
    object["remedies"] = array_of(cause.remedies, json_of_remedy);
    causes.push_back(std::move(object));
  }
  if (!causes.empty()) document["root_causes"] = std::move(causes);
}

/// Gives each diagnostic a name that is unique in the report and lasts from commit to commit.
class Identifiers {
 public:
  std::string of(const Diagnostic& diagnostic) {
    const std::string key = diagnostic.location.file + "\n" + fingerprint_of(diagnostic);
    // FNV-1a, since std::hash may differ between builds.
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char letter : key + std::to_string(seen_[key]++)) {
      hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
    }
    return fmt::format("{:016x}", hash);
  }

 private:
  std::map<std::string, int> seen_;
};

/// A notebook's lines are not those of its file, so there the message gives the place.
std::string placed_details(const Diagnostic& diagnostic) {
  const Location& at = diagnostic.location;
  return (at.cell != 0 ? at.line_name() + ": " : "") + plain_details(diagnostic);
}

/// In a message `{0}` is a placeholder, and `layers[0](x)` would be a link.
std::string sarif_escaped(std::string_view text) {
  std::string escaped = replaced(replaced(text, "{", "{{"), "}", "}}");
  if (text.find("](") == std::string_view::npos) return escaped;
  return replaced(replaced(replaced(escaped, "\\", "\\\\"), "[", "\\["), "]", "\\]");
}

Json sarif_text(std::string_view text) { return {{"text", sarif_escaped(text)}}; }

Json sarif_region(const Location& at) {
  if (at.cell != 0) return {{"startLine", 1}};
  return {{"startLine", at.begin.line},
          {"startColumn", at.begin.column},
          {"endLine", at.end.line},
          {"endColumn", at.end.column}};
}

Json sarif_artifact(const Location& at) { return {{"uri", uri_of(at.file)}}; }

Json sarif_location(const Location& at) {
  return {{"physicalLocation",
           {{"artifactLocation", sarif_artifact(at)}, {"region", sarif_region(at)}}}};
}

Json sarif_fix(const Hint& hint) {
  const Json replacement = {{"deletedRegion", sarif_region(hint.location)},
                            {"insertedContent", {{"text", hint.replacement}}}};
  const Json change = {{"artifactLocation", sarif_artifact(hint.location)},
                       {"replacements", Json::array({replacement})}};
  return {{"description", sarif_text(hint.message)}, {"artifactChanges", Json::array({change})}};
}

Json sarif_result(const Diagnostic& diagnostic, const std::string& identifier) {
  Json result = {{"ruleId", diagnostic.code},
                 {"level", name_of(diagnostic.severity)},
                 {"message", sarif_text(placed_details(diagnostic))},
                 {"locations", Json::array({sarif_location(diagnostic.location)})},
                 {"partialFingerprints", {{"tsensor/v1", identifier}}}};
  const auto relate = [&](const Location& at, std::string_view message) {
    Json related = sarif_location(at);
    related["id"] = result["relatedLocations"].size();
    related["message"] = sarif_text(message);
    result["relatedLocations"].push_back(std::move(related));
  };
  for (const Note& note : diagnostic.notes) {
    if (note.location) relate(*note.location, note.message);
  }
  for (const Location& call : diagnostic.called_from) relate(call, "called from here");
  for (const Hint& hint : diagnostic.hints) {
    if (hint.location.cell == 0 && hint.location.file != hints::kCommandLine)
      result["fixes"].push_back(sarif_fix(hint));
  }
  return result;
}

/// The summary and the paragraph after it. GitHub takes at most 1,024 characters.
std::string full_description(const Rule& rule) {
  constexpr std::size_t kLongest = 1000;
  std::string_view rest = rule.page.substr(rule.page.find(rule.summary));
  rest = rest.substr(0, rest.find("\n```"));
  rest = rest.substr(0, rest.find("\n\n", rest.find("\n\n") + 2));
  if (rest.size() > kLongest) rest = rest.substr(0, rest.rfind(". ", kLongest) + 1);
  return replaced(replaced(trimmed(rest), "\n\n", " "), "\n", " ");
}

Json sarif_rule(const Rule& rule) {
  return {
      {"id", rule.code},
      {"shortDescription", sarif_text(rule.summary)},
      {"fullDescription", sarif_text(full_description(rule))},
      {"help", {{"text", rule.page}, {"markdown", rule.page}}},
      {"defaultConfiguration", {{"enabled", rule.is_default}, {"level", name_of(rule.severity)}}}};
}

}  // namespace

std::string render_json(const Report& report, bool with_variables) {
  Json document = {{"version", kJsonVersion},
                   {"diagnostics", array_of(report.diagnostics, json_of)},
                   {"summary",
                    {{"files", report.files},
                     {"errors", count_of(report.diagnostics, Severity::Error)},
                     {"warnings", count_of(report.diagnostics, Severity::Warning)},
                     {"proved", report.tally.proved()},
                     {"undecided", report.tally.undecided()}}}};
  if (const auto networks = report.unseen.unchecked(); !networks.empty())
    document["unchecked_networks"] = array_of(networks, json_of_network);
  add_causes(document, report);
  if (with_variables) {
    auto& variables = (document["variables"] = Json::object()).get_ref<Json::object_t&>();
    // The names are distinct, so the search that operator[] makes for each is not needed.
    for (const Variable& variable : report.variables) {
      variables.emplace_back(variable.name, with_tensor({}, variable.tensor));
    }
  }
  return dump(document, 2) + "\n";
}

std::string render_gitlab(const Report& report) {
  Identifiers identifiers;
  const auto issue_of = [&](const Diagnostic& diagnostic) {
    const Location& at = diagnostic.location;
    const Severity severity = diagnostic.severity;
    return Json{{"description", placed_details(diagnostic)},
                {"check_name", diagnostic.code},
                {"fingerprint", identifiers.of(diagnostic)},
                {"severity", severity == Severity::Error     ? "major"
                             : severity == Severity::Warning ? "minor"
                                                             : "info"},
                {"location",
                 {{"path", at.file},
                  {"lines",
                   {{"begin", at.cell != 0 ? 1 : at.begin.line},
                    {"end", at.cell != 0 ? 1 : at.end.line}}}}}};
  };
  return dump(array_of(report.diagnostics, issue_of), 2) + "\n";
}

std::string render_sarif(const Report& report) {
  Identifiers identifiers;
  const Json driver = {{"name", "tsensor"},
                       {"version", program_version()},
                       {"rules", array_of(rules(), sarif_rule)}};
  const Json run = {{"tool", {{"driver", driver}}},
                    {"columnKind", "unicodeCodePoints"},
                    {"results", array_of(report.diagnostics, [&](const Diagnostic& diagnostic) {
                       return sarif_result(diagnostic, identifiers.of(diagnostic));
                     })}};
  return dump({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
               {"version", "2.1.0"},
               {"runs", Json::array({run})}},
              2) +
         "\n";
}

}  // namespace tsensor
