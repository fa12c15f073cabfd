#include "cli/lsp/checker.hpp"

#include <chrono>
#include <utility>

#include "cli/project/linter.hpp"
#include "interpreter/files/observation.hpp"
#include "interpreter/modules/installed.hpp"
#include "interpreter/scoped.hpp"

namespace tsensor::lsp {
namespace {

/// For dynamic mode, which has no budget of its own and could keep a processor busy for ever.
constexpr std::chrono::seconds kEditorTimeLimit{10};
/// Notes and hints take over ten times as long as the check, which a key has no time for.
constexpr std::int64_t kStepsAdvisedWhileTyping = 600;

Aspect aspect_of(Observation::Question question) {
  using Question = Observation::Question;
  if (question == Question::Bytes) return Aspect::Bytes;
  const bool lists = question == Question::Folders || question == Question::Entries;
  return lists ? Aspect::Entries : Aspect::Presence;
}

/// The search for an environment leaves no record, so this adds what would change its outcome.
void add_environment(const EvaluatorOptions& options, Dependencies& dependencies) {
  dependencies.add(join_path(options.project.folder, ".venv/pyvenv.cfg"), Aspect::Presence);
  for (const std::string& folder : options.installation.folders) {
    if (is_site_packages(folder)) dependencies.add(folder, Aspect::Entries);
  }
}

/// That the checker gave up is no fault of the program's.
void soften(Diagnostic& diagnostic) {
  if (diagnostic.code == "limit-exceeded") diagnostic.severity = Severity::Note;
  if (diagnostic.code == "internal-error") diagnostic.severity = Severity::Warning;
}

}  // namespace

Checker::Checker(const Workspace::Options& options, Sources& disk)
    : workspace_(options), configuration_(options.configuration), disk_(disk) {}

Result Checker::run(const Job& job) {
  Result result;
  const Scoped<Sources::Supplier> supplier(workspace_.sources.supplier,
                                           [&](const std::string& name) -> SharedSource {
                                             result.dependencies.add(name, Aspect::Source);
                                             const auto open = job.buffers.find(name);
                                             try {
                                               if (open == job.buffers.end())
                                                 return disk_.source(name);
                                               FileRecorder::note_unrepeatable();
                                               return open->second->source();
                                             } catch (const ReadError&) {
                                               return nullptr;
                                             }
                                           });
  FileRecorder recorder;
  try {
    workspace_.forget_settings();
    check_buffer(job, result);
  } catch (const ReadError& error) {
    result.diagnostics = {diagnostic_of(error)};
  } catch (const std::exception& error) {
    result.complaint = error.what();
  }
  for (const Observation* observation : recorder.record().observations) {
    result.dependencies.add(observation->path, aspect_of(observation->question));
  }
  if (configuration_) result.dependencies.add(*configuration_, Aspect::Bytes);
  return result;
}

void Checker::check_buffer(const Job& job, Result& result) {
  const Task& task = job.attempt->task;
  const Buffer& buffer = *job.buffers.at(task.name);
  const std::string& path = buffer.identity().path;
  if (workspace_.settings_for(path).excludes(path)) return;
  CheckOptions options = workspace_.options_for(path);
  add_environment(options.evaluator, result.dependencies);
  options.evaluator.interrupt = &job.attempt->is_cancelled;
  if (job.effort < Effort::Values) options.mode = Mode::Static;
  if (options.mode == Mode::Dynamic && !options.evaluator.time_limit)
    options.evaluator.time_limit = kEditorTimeLimit;
  if (job.effort < Effort::Fixes) options.most_steps_advised = kStepsAdvisedWhileTyping;

  const SharedSource source = buffer.source();
  Inspectors inspectors;
  if (task.purpose == Purpose::Shapes) {
    result.shapes = std::make_unique<ShapeIndex>(source);
    inspectors.push_back(result.shapes.get());
    options.most_steps_advised = -1;
    // Inspectors see only the first.
    if (options.launches.size() > 1) options.launches.resize(1);
  }
  Report report = check_file(workspace_, absolute_path(task.name), options, inspectors);
  workspace_.finish(report);
  result.diagnostics = std::move(report.diagnostics);
  for (Diagnostic& diagnostic : result.diagnostics) {
    soften(diagnostic);
    if (diagnostic.severity == Severity::Error && !diagnostic.is_advised)
      result.lacks_advice = job.effort < Effort::Fixes;
  }
}

}  // namespace tsensor::lsp
