#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/report.hpp"
#include "interpreter/evaluator.hpp"

/// Decides what to evaluate, and in which mode. Call these on a thread whose stack holds
/// `Evaluator::kStackBytes`.
namespace tsensor {

enum class Mode : std::uint8_t { Auto, Static, Dynamic };

/// One way in which a script is started.
struct LaunchOptions {
  Launch launch;
  /// The absolute paths whose text it lets the program read.
  std::vector<std::string> readable;
  /// What diagnostics call it; empty for the one that the user has just typed.
  std::string name;
};

struct CheckOptions {
  Mode mode = Mode::Auto;
  /// Passed on to each evaluation; the driver sets the fields that describe the pass.
  EvaluatorOptions evaluator;
  /// Statements to run in the file's globals after the file itself. Their paths differ.
  std::vector<SharedSource> entries;
  /// `check` tries each, and inspectors see the first, which is the one that `run` takes.
  std::vector<LaunchOptions> launches;
  /// For code among a running program's variables: sets those, and gives the file to run. What the
  /// code does not call is then left alone, since the variables may change before anything does.
  std::function<SharedSource(Evaluator&, const SharedSource&)> restore;
  /// The codes that are off by default and were asked for.
  std::set<std::string, std::less<>> extra_codes;
  /// Notes and hints take many more evaluations, so a file that takes more steps goes without.
  std::int64_t most_steps_advised = INT64_MAX;
  /// Erases the diagnostics whose notes and hints nobody will see, so that they get none.
  std::function<void(std::vector<Diagnostic>&)> drop_unseen;
};

/// Sees an evaluation beside the driver, and may add to its report.
class Inspector : public Observer {
 public:
  /// Whether `on_value` and `on_primitive` are needed, which slows evaluation.
  virtual bool wants_traces() const { return false; }
  /// Whether unknown sizes are to be spelled with the program's names for them. Needs traces.
  virtual bool wants_names() const { return false; }
  /// `check` may evaluate a file twice, and each evaluation starts with this call.
  virtual void on_start(const SharedSource& /*file*/) {}
  void on_failure(const Failure& /*failure*/) override {}
  /// Called for the first failure at each expression, while its values are still valid.
  virtual void on_diagnostic(const Failure& /*failure*/, Diagnostic& /*diagnostic*/) {}
  /// Called before the evaluator is destroyed.
  virtual void on_finish(Evaluator& /*evaluator*/, Report& /*report*/) {}
};

using Inspectors = std::vector<Inspector*>;

struct Pass {
  bool is_dynamic = false;
  /// See `EvaluatorOptions::is_running`.
  bool is_running = false;
  /// Whether the script's options are Unknown where they would have their defaults.
  bool hides_defaults = false;
  /// See `EvaluatorOptions`.
  bool traces_libraries = true;
  std::optional<Replacement> replacement;
  Inspectors inspectors;
};

/// Whether the file at `path` is a `.tx` script rather than Python.
bool is_script(std::string_view path);
std::vector<Diagnostic> syntax_diagnostics(const SourceFile& file);
std::vector<Variable> tensor_variables(const Evaluator& evaluator);

/// Evaluates a file once, then its entries, then in a static pass what nothing has called.
Report evaluate(const SharedSource& file, const CheckOptions& options, const Pass& pass);
/// Everything that `tsensor check` finds in one file. What several launches find is there for each.
Report check(const SharedSource& file, const CheckOptions& options,
             const Inspectors& inspectors = {});
/// Evaluates a file with real values. What it prints reaches the inspectors' `on_output`.
Report run(const SharedSource& file, const CheckOptions& options, const Inspectors& inspectors);

}  // namespace tsensor
