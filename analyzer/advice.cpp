#include "analyzer/advice.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <iterator>

#include "analyzer/hints/trial.hpp"
#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/origins/wording.hpp"
#include "analyzer/verdict.hpp"
#include "interpreter/launch/choices.hpp"

namespace tsensor {
namespace {

using hints::Candidate;
using hints::Outcome;

constexpr std::size_t kMostHints = 3;
constexpr std::size_t kMostErrorsTraced = 100;
/// In evaluated statements, so that the hints do not depend on how fast the machine is.
constexpr std::int64_t kWorkPerError = 400'000;
constexpr std::int64_t kWorkPerFile = 1'200'000;
/// For going over again, with values, what failed only with them.
constexpr std::chrono::seconds kDynamicTimeBudget{2};
constexpr std::size_t kDynamicMemoryBudget = std::size_t{1} << 30U;

struct Finding {
  std::string code;
  hints::Target target;
  Wording wording;
  std::vector<Candidate> candidates;
};

/// The statement around `place`, or the expression that it starts with if it has a body.
hints::Extent extent_of(Place place) {
  const Node& statement = *statement_of(place).node;
  const Node* head = statement.kind >= NodeKind::If ? value_of_statement(statement) : nullptr;
  const bool is_in_head = head != nullptr && contains(head->span, place.node->span);
  return {place.file->path(), is_in_head ? head->span : statement.span};
}

class Investigator final : public Provenance {
 public:
  explicit Investigator(const CheckOptions& options)
      : Provenance(options.evaluator.launch), files_(options.evaluator.files) {}

  void on_diagnostic(const Failure& failure, Diagnostic& diagnostic) override {
    if (findings.size() >= kMostErrorsTraced || is_done) return;
    findings.push_back(
        {failure.code,
         {extent_of(failure.place), failure.place.node->span, evaluations_of(failure.place.node)},
         word_failure(failure, diagnostic, *this, files_),
         hints::propose(failure, *this)});
    is_done = !wanted.empty() && std::ranges::all_of(wanted, [&](const Diagnostic* error) {
      return finding_for(*error) != nullptr;
    });
  }

  Finding* finding_for(const Diagnostic& error) {
    const auto found = std::ranges::find_if(findings, [&](const Finding& finding) {
      return finding.code == error.code && finding.target.statement.file == error.location.file &&
             same_span(finding.target.expression, error.location.span);
    });
    return found != findings.end() ? &*found : nullptr;
  }

  std::vector<Finding> findings;
  /// The errors to trace. The evaluation may stop once all have been met.
  std::vector<const Diagnostic*> wanted;
  std::atomic<bool> is_done = false;

 private:
  FileSystem* files_;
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

std::string message_for(const Candidate& edit, const Outcome& outcome,
                        const hints::Target& target) {
  const Location& at = edit.location;
  const bool is_here = at.file == target.statement.file;
  std::string message;
  if (is_here && contains(target.statement.span, at.span)) {
    message = edit.shown + " fits";
    if (!outcome.gives.empty()) message += ", and the statement then gives " + outcome.gives;
  } else {
    const std::string file = is_here ? "" : " of " + at.file.substr(at.file.rfind('/') + 1);
    message = fmt::format("with {} on {}{}, the statement {}", edit.shown, at.line_name(), file,
                          outcome.gives.empty() ? "passes" : "gives " + outcome.gives);
  }
  if (outcome.grade == Outcome::Grade::Clean) return message;
  if (outcome.grade == Outcome::Grade::Unproved) return message + "; but that could not be proved";
  return fmt::format("{}; but {} then {}", message, outcome.line,
                     outcome.grade == Outcome::Grade::FailsLater ? "fails" : "draws a warning");
}

bool is_interrupted(const CheckOptions& options) {
  return options.evaluator.interrupt != nullptr && *options.evaluator.interrupt;
}

/// The edits that leave the program clean, the proved ones if there are any, or else the one that
/// comes closest.
std::vector<Hint> try_candidates(const Finding& finding, hints::Trials& trials,
                                 const CheckOptions& options) {
  const std::int64_t limit = std::min(trials.work() + kWorkPerError, kWorkPerFile);
  std::vector<Hint> offered;
  std::vector<std::string_view> ideas;
  Outcome::Grade best = Outcome::Grade::Fails;
  for (const Candidate& edit : finding.candidates) {
    if (trials.work() >= limit || is_interrupted(options)) break;
    const bool may_join = offered.size() < kMostHints && edit.rank == hints::Rank::Always &&
                          std::ranges::count(ideas, edit.idea) == 0;
    if (best == Outcome::Grade::Clean && !may_join) continue;
    const Outcome outcome = trials.run(finding.target, edit);
    const bool is_clean = outcome.grade <= Outcome::Grade::Unproved;
    if (!is_clean && edit.rank == hints::Rank::LastResort) continue;
    if (outcome.grade < best) {
      best = outcome.grade;
      offered.clear();
      ideas.clear();
    } else if (outcome.grade > best || !is_clean || !may_join) {
      continue;
    }
    if (!edit.idea.empty()) ideas.push_back(edit.idea);
    offered.push_back(
        {message_for(edit, outcome, finding.target), edit.replacement, edit.location});
  }
  return offered;
}

/// A hint has to be tried statically, so what fails only with values gets notes alone.
void trace_with_values(const SharedSource& file, CheckOptions options, Diagnostic& error) {
  options.evaluator.time_limit = kDynamicTimeBudget;
  options.evaluator.memory_limit = std::min(options.evaluator.memory_limit, kDynamicMemoryBudget);
  Investigator investigator(options);
  evaluate(file, options, {.is_dynamic = true, .inspectors = {&investigator}});
  if (Finding* finding = investigator.finding_for(error)) reword(error, finding->wording, false);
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

bool lacks_advice(const Report& report, const CheckOptions& options) {
  return !errors_to_advise(report, options).empty();
}

void advise(const SharedSource& file, const CheckOptions& options, Report& report) {
  const std::vector<std::size_t> due = errors_to_advise(report, options);
  if (due.empty()) return;
  Investigator investigator(options);
  for (const std::size_t index : due) {
    report.diagnostics[index].is_advised = true;
    investigator.wanted.push_back(&report.diagnostics[index]);
  }
  CheckOptions tracing = options;
  if (tracing.evaluator.interrupt == nullptr) tracing.evaluator.interrupt = &investigator.is_done;
  evaluate(file, tracing, {.inspectors = {&investigator}});

  std::vector<hints::Extent> known;
  for (const Finding& finding : investigator.findings) known.push_back(finding.target.statement);
  for (const Diagnostic& other : report.diagnostics) {
    if (other.severity != Severity::Note)
      known.push_back({other.location.file, other.location.span});
  }
  hints::Trials trials(file, options, std::move(known));
  Diagnostic* untraced = nullptr;
  for (Diagnostic& error : report.diagnostics) {
    if (!error.is_advised) continue;
    Finding* finding = investigator.finding_for(error);
    if (finding == nullptr) {
      untraced = &error;
      continue;
    }
    reword(error, finding->wording, report.has_values);
    error.hints = try_candidates(*finding, trials, options);
  }
  if (untraced != nullptr && report.has_values) trace_with_values(file, options, *untraced);
  if (report.has_taken_defaults && !report.has_values && !options.evaluator.launch.arguments)
    note_defaults(file, options, report);
}

}  // namespace tsensor
