#include "analyzer/advice.hpp"

#include <algorithm>
#include <chrono>
#include <map>

#include "analyzer/hints/candidates.hpp"
#include "analyzer/hints/search.hpp"
#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/origins/wording.hpp"
#include "analyzer/verdict.hpp"
#include "interpreter/launch/choices.hpp"
#include "interpreter/modules/installed.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kMostErrorsTraced = 100;
/// For going over again, with values, what failed only with them.
constexpr std::chrono::seconds kDynamicTimeBudget{2};
constexpr std::size_t kDynamicMemoryBudget = std::size_t{1} << 30U;

/// What a traced evaluation found out about an error.
struct Finding {
  Diagnostic* error;
  bool is_met = false;
  Wording wording;
  hints::Problem problem;
};

/// Meets the errors again, to learn where their sizes came from and what might mend them.
class Investigator final : public Provenance {
 public:
  Investigator(const CheckOptions& options, const std::vector<Diagnostic*>& errors)
      : Provenance(options.evaluator.launch), options_(options.evaluator) {
    for (Diagnostic* error : errors) findings.push_back({error});
  }

  void on_diagnostic(const Failure& failure, Diagnostic& diagnostic) override {
    const auto found = std::ranges::find_if(findings, [&](const Finding& finding) {
      const Location& at = finding.error->location;
      return same_span(at.span, diagnostic.location.span) && at.file == diagnostic.location.file &&
             finding.error->code == failure.code && !finding.is_met;
    });
    if (found == findings.end()) return;
    found->is_met = true;
    found->wording = word_failure(failure, diagnostic, *this, options_.files);
    found->problem = {hints::Extent::of(failure.place), failure.message,
                      hints::Target::of(failure, ledger), hints::propose(failure, *this, options_)};
  }

  void on_finish(Evaluator& evaluator, Report& report) override {
    Provenance::on_finish(evaluator, report);
    std::map<OriginId, bool> batches;
    ledger.visit([&](Place place, hints::Knowledge known) {
      if (known.leading) {
        const auto [batch, is_new] = batches.try_emplace(known.leading->origin());
        if (is_new) batch->second = hints::is_batch_size(*known.leading, *this);
        if (!batch->second) known.leading.reset();
      }
      hints::add_knowledge(baseline.known, hints::Extent::of(place), known);
    });
    for (Finding& finding : findings) {
      const bool has_passed = baseline.known[finding.problem.failure].was_proved;
      std::erase_if(finding.problem.candidates, [&](const hints::Candidate& each) {
        return (each.suits_one_caller && has_passed) ||
               (!each.edit.launch && is_installed_file(evaluator.interpreter(), each.edit.file));
      });
    }
  }

  std::vector<Finding> findings;
  /// It is to inspect the same evaluation.
  hints::Ledger ledger;
  hints::Baseline baseline;

 private:
  const EvaluatorOptions& options_;
};

bool can_be_traced(const Diagnostic& diagnostic) {
  return diagnostic.severity == Severity::Error &&
         (!diagnostic.cause.empty() || !diagnostic.operands.empty() ||
          diagnostic.message.starts_with("TypeError") ||
          is_among(diagnostic.code, "assertion-failed uncaught-exception"));
}

/// The positions in `report` of the errors that are still to get notes and hints.
std::vector<std::size_t> errors_to_advise(const Report& report, const CheckOptions& options) {
  const auto is_due = [](const Diagnostic& each) {
    return !each.is_advised && can_be_traced(each);
  };
  if (std::ranges::none_of(report.diagnostics, is_due)) return {};
  std::vector<Diagnostic> seen = report.diagnostics;
  if (options.drop_unseen) options.drop_unseen(seen);
  std::vector<std::size_t> due;
  auto next = seen.begin();
  for (std::size_t i = 0; i < report.diagnostics.size() && next != seen.end(); ++i) {
    const Diagnostic& each = report.diagnostics[i];
    if (each.code != next->code || each.location.file != next->location.file ||
        !same_span(each.location.span, next->location.span))
      continue;
    ++next;
    if (is_due(each)) due.push_back(i);
  }
  return due;
}

/// A hint has to be tried statically, so what fails only with values gets notes alone.
void trace_with_values(const SharedSource& file, CheckOptions options, Diagnostic& error) {
  options.evaluator.time_limit = kDynamicTimeBudget;
  options.evaluator.memory_limit = std::min(options.evaluator.memory_limit, kDynamicMemoryBudget);
  Investigator investigator(options, {&error});
  evaluate(file, options, {.is_dynamic = true, .inspectors = {&investigator}});
  if (Finding& finding = investigator.findings.front(); finding.is_met)
    reword(error, finding.wording, false);
}

/// A default may also act by picking a branch, a class or a file, which no origin shows.
void note_defaults(const SharedSource& file, const CheckOptions& options, Report& report) {
  const auto names_default = [](const Note& note) {
    return note.message.find(kDefaultLabel) != std::string::npos;
  };
  std::optional<Report> without;
  for (Diagnostic& error : report.diagnostics) {
    if (!error.is_advised || std::ranges::any_of(error.notes, names_default)) continue;
    if (!without) without = evaluate(file, options, {.hides_defaults = true});
    if (!has_error_at(*without, error.location))
      error.notes.push_back(
          {"this rests on the defaults of the script's options; to check another launch, give its "
           "command line after --"});
  }
}

}  // namespace

void advise(const SharedSource& file, const CheckOptions& options, Report& report) {
  const std::vector<std::size_t> due = errors_to_advise(report, options);
  if (due.empty()) return;
  std::vector<Diagnostic*> errors;
  for (const std::size_t index : due) {
    report.diagnostics[index].is_advised = true;
    if (errors.size() < kMostErrorsTraced) errors.push_back(&report.diagnostics[index]);
  }
  Investigator investigator(options, errors);
  evaluate(file, options, {.inspectors = {&investigator.ledger, &investigator}});
  for (const Diagnostic& each : report.diagnostics)
    investigator.baseline.diagnostics[each.code].insert({each.location.file, each.location.span});

  Diagnostic* untraced = nullptr;
  std::vector<hints::Problem> problems;
  for (Finding& finding : investigator.findings) {
    if (finding.is_met) reword(*finding.error, finding.wording, report.has_values);
    if (!finding.is_met) untraced = finding.error;
    problems.push_back(std::move(finding.problem));
  }
  auto found = hints::find_hints(file, options, investigator.baseline, std::move(problems));
  for (std::size_t i = 0; i < errors.size(); ++i) errors[i]->hints = std::move(found[i]);
  if (untraced != nullptr && report.has_values) trace_with_values(file, options, *untraced);
  if (report.has_taken_defaults && !report.has_values && !options.evaluator.launch.arguments)
    note_defaults(file, options, report);
}

}  // namespace tsensor
