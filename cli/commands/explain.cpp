#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "analyzer/explain/shape_recorder.hpp"
#include "analyzer/summary/layer_recorder.hpp"
#include "cli/commands/shared.hpp"
#include "cli/explain/summary_views.hpp"
#include "cli/explain/views.hpp"
#include "cli/output/formats.hpp"
#include "cli/output/text.hpp"

namespace tsensor {
namespace {

/// The value of an option that takes a number from `least` up; `what` names such a number.
std::optional<int> chosen_number(const Invocation& invocation, std::string_view option, int least,
                                 std::string_view what) {
  const std::optional<std::string> text = invocation.value(option);
  if (!text) return std::nullopt;
  int number = -1;
  const char* end = text->data() + text->size();
  if (std::from_chars(text->data(), end, number).ptr != end || number < least) {
    throw UsageError(fmt::format("{}: '{}' is not {}", option, *text, what));
  }
  return number;
}

/// Prints `view` and then the diagnostics, which go to standard error unless `view` is for reading.
int finish(const std::string& view, const Report& report, bool is_for_reading) {
  write(stdout, view);
  std::FILE* stream = is_for_reading ? stdout : stderr;
  const std::string diagnostics = render_diagnostics(report, Palette::of(stream));
  if (is_for_reading && !view.empty() && !diagnostics.empty()) write(stream, "\n");
  write(stream, diagnostics);
  return exit_status(report);
}

int explain_statements(Workspace& workspace, const Invocation& invocation,
                       std::string_view format) {
  const int line = chosen_number(invocation, "--line", 1, "a line number").value_or(0);
  ShapeRecorder recorder;
  const Report report = check_operand(workspace, invocation, {&recorder});
  if (recorder.file() == nullptr) return finish("", report, false);
  const SourceFile& file = *recorder.file();
  std::vector<ExplainedStatement> statements = recorder.statements();
  if (line != 0) {
    std::erase_if(statements, [&](const ExplainedStatement& statement) {
      return line < statement.first_line || statement.last_line < line;
    });
    if (statements.empty()) {
      finish("", report, false);
      throw UsageError(fmt::format("no tensor of known shape is reached on line {}", line));
    }
  }
  const auto only_initialises = [](const ExplainedStatement& each) {
    return each.only_initialises;
  };
  const bool is_all_drawn = format == "text" || line != 0 || invocation.has("--unfold") ||
                            std::ranges::all_of(statements, only_initialises);
  const std::size_t left_out = is_all_drawn ? 0 : std::erase_if(statements, only_initialises);
  if (format == "svg") return finish(render_svg(file, statements, report, left_out), report, false);
  if (format == "html") return finish(render_html(file, statements, report), report, false);
  if (format == "dot") return finish(render_trees_as_dot(statements), report, false);
  const auto render = line != 0 ? render_trees : render_listing;
  return finish(render(file, statements, Palette::of(stdout)), report, true);
}

int summarise_file(const Invocation& invocation, std::string_view format) {
  if ((format != "text" && format != "json") || invocation.has("--line"))
    throw UsageError("--summary is a table in text or JSON, and does not go with --line");
  SummaryOptions view{.folds = !invocation.has("--unfold")};
  view.depth = chosen_number(invocation, "--depth", 0, "a number of levels").value_or(view.depth);
  Workspace::Options options = workspace_options(invocation);
  // With values, a model runs some of a library's loops that it has counted already.
  options.overrides.mode = Mode::Static;
  Workspace workspace(std::move(options));
  LayerRecorder recorder;
  const Report report = check_operand(workspace, invocation, {&recorder});
  if (exit_status(report) == kExitCouldNotCheck) return finish("", report, false);
  if (format == "json") return finish(render_summary_json(recorder.summary(), view), report, false);
  return finish(render_summary_table(recorder.summary(), view, Palette::of(stdout)), report, true);
}

int explain_file(const Invocation& invocation) {
  const std::string format = invocation.value("--format").value_or("text");
  if (invocation.has("--summary")) return summarise_file(invocation, format);
  if (invocation.has("--depth")) throw UsageError("--depth goes only with --summary");
  if (format == "json" && invocation.has("--line")) {
    throw UsageError("--line does not go with --format json");
  }
  Workspace workspace(workspace_options(invocation));
  if (format != "json") return explain_statements(workspace, invocation, format);
  const Report report = check_operand(workspace, invocation);
  write(stdout, render_json(report, true));
  return exit_status(report);
}

}  // namespace

Command explain_command() {
  return {
      "explain",
      "FILE",
      "Shows the shape of every tensor expression",
      evaluation_options({
          {"--format", "FORMAT", "How to show it", {"text", "json", "svg", "html", "dot"}},
          {"--line", "N", "Shows only the statement on this line, as a tree"},
          {"--summary", "",
           "Lists a model's layers with their shapes, parameters and multiply-adds"},
          {"--depth", "N", "Lists only so many levels of sublayers in the summary"},
          {"--unfold", "", "Shows repeated layers in the summary, and initialisation in a picture"},
          show_undecided_option(),
          mode_option(),
      }),
      explain_file,
      true};
}

}  // namespace tsensor
