// What the Python module runs: one JSON request on standard input, and one JSON answer.
#include <fmt/core.h>

#include "analyzer/explain/shape_recorder.hpp"
#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/live/live_state.hpp"
#include "cli/commands/shared.hpp"
#include "cli/explain/views.hpp"
#include "cli/json.hpp"
#include "cli/output/text.hpp"
#include "cli/strings.hpp"
#include "interpreter/syntax/cells.hpp"

namespace tsensor {
namespace {

/// The user is waiting for the cell to start.
constexpr std::chrono::seconds kLiveTimeLimit{10};
constexpr std::int64_t kLiveStepsAdvised = 1'000'000;
constexpr std::size_t kLargestRequest = std::size_t{64} << 20U;

/// The endings say how the code is read.
constexpr std::string_view kLiveCellName = "this cell";
constexpr std::string_view kLiveCellPath = "this cell.ipynb";
constexpr std::string_view kLiveStatementPath = "<statement>.py";

SharedSource live_source(std::string_view path, std::string text) {
  require_size(std::string(path), text.size(), kLargestSource);
  return std::make_shared<const SourceFile>(std::string(path), std::move(text));
}

/// Takes the ending off the cell's path wherever that is shown.
void name_the_cell(Diagnostic& diagnostic) {
  const auto rename = [](std::string& text) {
    text = replaced(text, kLiveCellPath, kLiveCellName);
  };
  rename(diagnostic.location.file);
  for (Location& call : diagnostic.called_from) rename(call.file);
  for (Note& note : diagnostic.notes) {
    rename(note.message);
    if (note.location) rename(note.location->file);
  }
  for (Hint& hint : diagnostic.hints) {
    rename(hint.message);
    rename(hint.location.file);
  }
}

Json check_cell(const Json& request, Workspace& workspace, const CheckOptions& options) {
  std::string text;
  // Number 0 makes messages speak of lines alone.
  syntax::append_cell(text, 0, false, request.at("code").get<std::string>());
  const SharedSource cell = live_source(kLiveCellPath, std::move(text));
  workspace.sources.pin(cell);
  Report report = check(cell, options);
  workspace.finish(report);
  // IPython reports these itself, and reads some lines that are not Python.
  std::erase_if(report.diagnostics, [](const auto& each) { return each.code == "syntax-error"; });
  for (Diagnostic& diagnostic : report.diagnostics) name_the_cell(diagnostic);
  return {{"text", render_diagnostics(report, {request.value("has_colour", false)})}};
}

/// Shows what the statement really assigned, which also covers what could not be worked out.
void add_results(const Json& results, const SourceFile& file, const Node& statement,
                 std::optional<ExplainedStatement>& explained) {
  const Node* value = value_of_statement(statement);
  visit_nodes(statement, [&](const Node& node) {
    if (node.kind != NodeKind::Variable || value == nullptr || node.span.end > value->span.begin)
      return;
    const auto result = results.find(std::string(node.name.text()));
    if (result == results.end()) return;
    const TensorSummary tensor = TensorSummary::of(described_tensor(*result));
    if (!explained) {
      explained = ExplainedStatement{.span = statement.span,
                                     .first_line = file.position_of(statement.span.begin).line,
                                     .last_line = file.position_of(statement.span.end).line};
    }
    const Observed observed{{tensor.text()}, tensor};
    for (ShapeTree& target : explained->targets) {
      if (!same_span(target.span, node.span)) continue;
      if (statement.kind != NodeKind::AugAssign && !target.observed.results.empty() &&
          explained->value && explained->value->observed.results == target.observed.results)
        explained->value->observed = observed;
      target.observed = observed;
      return;
    }
    explained->targets.push_back({.span = node.span,
                                  .text = std::string(node.name.text()),
                                  .is_reference = true,
                                  .observed = observed});
  });
}

Json explain_statement(const Json& request, const CheckOptions& options) {
  const SharedSource file = live_source(kLiveStatementPath, request.at("code").get<std::string>());
  if (file->top().body->children.size() != 1) return Json::object();
  const Node& statement = *file->top().body->children.front();
  ShapeRecorder recorder;
  evaluate(file, options, {.inspectors = {&recorder}});
  std::optional<ExplainedStatement> explained = recorder.explain(statement);
  if (request.contains("results")) add_results(request.at("results"), *file, statement, explained);
  if (!explained) return Json::object();
  return {{"text", render_trees(*file, {&*explained, 1}, {})},
          {"svg", render_svg(*file, {&*explained, 1}, {}, 0)}};
}

Json answer_request(const Json& request, Workspace& workspace) {
  const auto task = request.at("task").get<std::string>();
  LiveState state{.description = request, .is_for_display = task != "check"};
  for (const Json& source : request.at("sources")) {
    const auto path = source.at("path").get<std::string>();
    state.sources.push_back(live_source(path.starts_with('/') ? workspace.name_of(path) : path,
                                        source.at("text").get<std::string>()));
    workspace.sources.pin(state.sources.back());
  }
  CheckOptions options = workspace.options_for(std::string(kLiveCellPath));
  options.mode = Mode::Static;
  options.entries.clear();
  options.launches.clear();
  options.most_steps_advised = kLiveStepsAdvised;
  options.restore = [&](Evaluator& evaluator, const SharedSource& file) {
    return restore_variables(evaluator, file, state);
  };
  EvaluatorOptions& evaluator = options.evaluator;
  if (!evaluator.time_limit) evaluator.time_limit = kLiveTimeLimit;
  evaluator.search_paths = request.at("search_paths").get<std::vector<std::string>>();
  evaluator.installation.leading_folders.clear();
  evaluator.installation.folders = request.at("site_packages").get<std::vector<std::string>>();

  if (task == "check") return check_cell(request, workspace, options);
  if (task == "explain") return explain_statement(request, options);
  if (task != "cause") throw BadDescription(fmt::format("there is no task called '{}'", task));
  const SharedSource file = live_source(kLiveStatementPath, request.at("code").get<std::string>());
  return {{"text", cause_of_failure(file, request.value("operation", ""), options)}};
}

int answer_live(const Invocation& invocation) {
  if (is_terminal(stdin))
    throw UsageError("live reads a request from the Python module; in Python, import tsensor");
  Workspace workspace(workspace_options(invocation));
  try {
    const Json request = Json::parse(read_file("-", kLargestRequest));
    write(stdout, dump(answer_request(request, workspace)) + "\n");
  } catch (const Json::exception& error) {
    throw UsageError(fmt::format("the request is malformed: {}", error.what()));
  } catch (const BadDescription& error) {
    throw UsageError(fmt::format("the request is malformed: {}", error.what()));
  }
  return kExitClean;
}

}  // namespace

Command live_command() {
  return {
      "live", "", "Answers the Python module's questions about a running program", {}, answer_live};
}

}  // namespace tsensor
