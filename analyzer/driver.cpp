#include "analyzer/driver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <iterator>
#include <utility>

#include "analyzer/advice.hpp"
#include "analyzer/collector.hpp"
#include "analyzer/entries/uncalled.hpp"
#include "analyzer/lints/linter.hpp"
#include "analyzer/names/headlines.hpp"
#include "analyzer/names/size_namer.hpp"
#include "analyzer/undecided/cause_finder.hpp"
#include "analyzer/undecided/network_list.hpp"
#include "analyzer/verdict.hpp"
#include "interpreter/files/listing_order.hpp"
#include "interpreter/interpreter.hpp"
#include "interpreter/syntax/cells.hpp"
#include "interpreter/syntax/file_names.hpp"
#include "interpreter/values/tensor_object.hpp"

namespace tsensor {
namespace {

/// What `auto` mode spends on values unless the user sets limits.
constexpr std::chrono::seconds kAutoTimeBudget{10};
constexpr std::size_t kAutoMemoryBudget = std::size_t{1} << 30U;

void append(std::vector<Diagnostic>& diagnostics, std::vector<Diagnostic> more) {
  std::ranges::move(more, std::back_inserter(diagnostics));
}

/// Computes the values that `report`, a static one without errors, could not do without.
Report settle_with_values(const SharedSource& file, CheckOptions options, Report report,
                          const Inspectors& inspectors) {
  EvaluatorOptions& limits = options.evaluator;
  if (!limits.time_limit) limits.time_limit = kAutoTimeBudget;
  if (limits.memory_limit == SIZE_MAX) limits.memory_limit = kAutoMemoryBudget;
  Report settled = evaluate(file, options, {.is_dynamic = true, .inspectors = inspectors});
  const auto limit = std::ranges::find(settled.diagnostics, "limit-exceeded", &Diagnostic::code);
  if (limit != settled.diagnostics.end()) {
    limit->severity = Severity::Note;
    limit->message = "only shapes were checked from here on: " + limit->message;
    report.diagnostics.push_back(std::move(*limit));
    return report;
  }
  // The static pass also saw the branches not taken and the code that nothing calls.
  std::erase_if(report.diagnostics, [&](const Diagnostic& diagnostic) {
    const Location& at = diagnostic.location;
    return diagnostic.code == "undecided" && settled.tally.has(at.file, at.span);
  });
  append(settled.diagnostics, std::move(report.diagnostics));
  settled.tally.fill_in(report.tally);
  settled.unseen.merge(std::move(report.unseen));
  return settled;
}

Report check_in_mode(const SharedSource& file, const CheckOptions& options,
                     const Inspectors& inspectors) {
  const bool is_dynamic = options.mode == Mode::Dynamic;
  Report report = evaluate(file, options, {.is_dynamic = is_dynamic, .inspectors = inspectors});
  if (options.mode != Mode::Auto || !is_script(file->path()) || report.has_errors() ||
      !report.wants_data) {
    return report;
  }
  return settle_with_values(file, options, std::move(report), inspectors);
}

}  // namespace

bool is_script(std::string_view path) {
  return !syntax::is_python_name(path) && !syntax::has_ending(path, ".pyi") &&
         !syntax::is_notebook_name(path);
}

std::vector<Diagnostic> syntax_diagnostics(const SourceFile& file) {
  const bool is_error = is_script(file.path());
  std::vector<Diagnostic> diagnostics;
  for (const SyntaxProblem& problem : file.problems()) {
    diagnostics.push_back({.code = "syntax-error",
                           .severity = is_error ? Severity::Error : Severity::Warning,
                           .location = Location::of(file, problem.span),
                           .message = problem.message});
    if (!is_error) diagnostics.back().notes.push_back({"the statement was skipped"});
  }
  return diagnostics;
}

std::vector<Variable> tensor_variables(const Evaluator& evaluator) {
  std::vector<Variable> variables;
  for (const auto& [name, value] : evaluator.globals()) {
    if (const Tensor* tensor = tensor_of(value)) {
      variables.push_back({std::string(name.text()), TensorSummary::of(*tensor)});
    }
  }
  return variables;
}

namespace {

bool lists_undecided(const CheckOptions& options) {
  return options.extra_codes.contains("undecided") || options.extra_codes.contains("unmodelled");
}

Report evaluate_once(const SharedSource& file, const CheckOptions& options, const Pass& pass,
                     bool has_batch_axis) {
  EvaluatorOptions settings = options.evaluator;
  settings.is_dynamic = pass.is_dynamic;
  settings.is_running = pass.is_running;
  settings.is_script = is_script(file->path());
  settings.traces = std::ranges::any_of(pass.inspectors, &Inspector::wants_traces);
  settings.traces_libraries = pass.traces_libraries;
  settings.replacement = pass.replacement;

  // What a running program prints stays the same whoever is watching.
  std::optional<SizeNamer> namer;
  Inspectors inspectors = pass.inspectors;
  if (!pass.is_running && std::ranges::any_of(inspectors, &Inspector::wants_names))
    inspectors.insert(inspectors.begin(), &namer.emplace());
  Collector collector(inspectors, lists_undecided(options));
  Evaluator evaluator(std::move(settings), collector);
  if (namer) namer->follow(evaluator.interpreter());
  Environment& environment = evaluator.interpreter().environment;
  environment.has_batch_axis = truth_of(has_batch_axis);
  LaunchState& launch = evaluator.interpreter().launch;
  launch.hides_defaults = pass.hides_defaults;
  NetworkLog networks;
  for (Inspector* inspector : pass.inspectors) inspector->on_start(file);
  evaluator.run(options.restore ? options.restore(evaluator, file) : file);
  for (const SharedSource& entry : options.entries) {
    if (!(pass.is_dynamic && collector.has_failed())) evaluator.run(entry);
  }
  std::vector<Variable> variables = tensor_variables(evaluator);
  if (!pass.is_dynamic && !options.restore) evaluator.explore(run_uncalled);

  Report report = collector.take_report();
  report.variables = std::move(variables);
  report.unseen = list_networks(networks);
  report.has_guessed_batch_axis = environment.has_guessed_batch_axis;
  report.has_taken_defaults = launch.has_taken_defaults;
  report.has_values = pass.is_dynamic;
  report.steps = evaluator.interpreter().budget.steps + evaluator.interpreter().budget.other_steps;
  for (Diagnostic& diagnostic : report.diagnostics) {
    if (diagnostic.code == "limit-exceeded" && !pass.is_dynamic) {
      diagnostic.severity = Severity::Note;
      diagnostic.message = "what follows was not checked: " + diagnostic.message;
    }
    if (diagnostic.location.file.empty()) diagnostic.location = Location::start_of(file->path());
  }
  append(report.diagnostics, syntax_diagnostics(*file));
  for (const SharedSource& entry : options.entries)
    append(report.diagnostics, syntax_diagnostics(*entry));
  for (Inspector* inspector : pass.inspectors) inspector->on_finish(evaluator, report);
  return report;
}

}  // namespace

Report evaluate(const SharedSource& file, const CheckOptions& options, const Pass& pass) {
  Pass unobserved = pass;
  unobserved.inspectors = {};
  const ListingOrder sorted(false);
  Report report = evaluate_once(file, options, pass, true);
  if (sorted.was_used() && report.has_errors() && !pass.is_running) {
    const ListingOrder reversed(true);
    hold_back_errors(report, evaluate_once(file, options, unobserved, true),
                     "a folder's entries come in sorted order", lists_undecided(options));
  }
  if (!report.has_guessed_batch_axis || !report.has_errors() || pass.is_running) return report;
  // An error that needs the guess stands only if the program fails without a batch, too.
  const Report other = evaluate_once(file, options, unobserved, false);
  hold_back_errors(report, other, "the input has a batch axis", lists_undecided(options));
  return report;
}

namespace {

CheckOptions under(const LaunchOptions& launch, CheckOptions options) {
  options.evaluator.launch = launch.launch;
  std::ranges::copy(launch.readable, std::back_inserter(options.evaluator.data_paths));
  options.launches.clear();
  return options;
}

Report check_launches(const SharedSource& file, const CheckOptions& options,
                      const Inspectors& inspectors) {
  Report total;
  for (const LaunchOptions& launch : options.launches) {
    const bool is_first = &launch == options.launches.data();
    Report report = check(file, under(launch, options), is_first ? inspectors : Inspectors());
    for (Diagnostic& diagnostic : report.diagnostics)
      if (diagnostic.code != "syntax-error") diagnostic.launch = launch.name;
    if (is_first) {
      total = std::move(report);
    } else {
      total.tally.merge(report.tally);
      total.unseen.merge(std::move(report.unseen));
      append(total.diagnostics, std::move(report.diagnostics));
    }
  }
  return total;
}

}  // namespace

Report check(const SharedSource& file, const CheckOptions& options, const Inspectors& inspectors) {
  if (!options.launches.empty()) return check_launches(file, options, inspectors);
  const std::unique_ptr<Inspector> linter = make_linter();
  const std::unique_ptr<Inspector> comments = options.extra_codes.contains("wrong-shape-comment")
                                                  ? make_shape_comment_checker(*file)
                                                  : nullptr;
  Inspectors all = inspectors;
  all.push_back(linter.get());
  if (comments) all.push_back(comments.get());
  CauseFinder causes(options);
  if (options.extra_codes.contains("undecided")) all.push_back(&causes);
  Report report = check_in_mode(file, options, all);
  causes.add_remedies(file, report);
  sort_and_merge(report.diagnostics);
  if (report.steps > options.most_steps_advised) return report;
  advise(file, options, report);
  name_sizes_in_headlines(file, options, report);
  return report;
}

Report run(const SharedSource& file, const CheckOptions& options, const Inspectors& inspectors) {
  if (!options.launches.empty()) return run(file, under(options.launches[0], options), inspectors);
  Report report{.diagnostics = syntax_diagnostics(*file)};
  if (report.has_errors()) return report;
  report =
      evaluate(file, options, {.is_dynamic = true, .is_running = true, .inspectors = inspectors});
  sort_and_merge(report.diagnostics);
  advise(file, options, report);
  return report;
}

}  // namespace tsensor
