#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <thread>

#include "cli/commands/shared.hpp"
#include "cli/output/checkout.hpp"
#include "cli/output/formats.hpp"
#include "cli/output/progress.hpp"
#include "cli/output/statistics.hpp"
#include "cli/project/baseline.hpp"
#include "cli/project/linter.hpp"
#include "cli/threads.hpp"

namespace tsensor {
namespace {

/// `--watch` pauses this many times as long as it takes to look at the files, within these bounds.
constexpr int kWatchPauseFactor = 50;
constexpr std::chrono::nanoseconds kShortestWatchPause = std::chrono::milliseconds(15);
constexpr std::chrono::nanoseconds kLongestWatchPause = std::chrono::milliseconds(250);

int thread_count(const Invocation& invocation) {
  const std::optional<std::string> text = invocation.value("--threads");
  if (!text) return processor_count();
  int count = 0;
  const char* const end = text->data() + text->size();
  if (std::from_chars(text->data(), end, count).ptr != end || count < 1) {
    throw UsageError(fmt::format("--threads: '{}' is not a positive number", *text));
  }
  return count;
}

std::string stale_notice(const std::string& baseline, const std::vector<std::string>& entries) {
  constexpr std::size_t kMostListed = 10;
  const bool is_one = entries.size() == 1;
  std::string out = fmt::format("{} has {} {} that no longer {}; --update-baseline drops {}:\n",
                                baseline, entries.size(), is_one ? "entry" : "entries",
                                is_one ? "matches" : "match", is_one ? "it" : "them");
  // The dash keeps a file's name from passing for a command in a CI log.
  for (std::size_t i = 0; i < std::min(entries.size(), kMostListed); ++i)
    out += fmt::format("- {}\n", printable(entries[i]));
  if (entries.size() > kMostListed)
    out += fmt::format("- and {} more\n", entries.size() - kMostListed);
  return out;
}

class CheckRun {
 public:
  explicit CheckRun(const Invocation& invocation)
      : invocation_(invocation),
        paths_(invocation.operands),
        format_(invocation.value("--format").value_or("text")),
        threads_(thread_count(invocation)),
        workspace_(workspace_options(invocation)) {
    if (paths_.empty()) paths_ = {invocation.has("--stdin-filename") ? "-" : "."};
    if (invocation.has("--statistics") && format_ != "text" && format_ != "concise" &&
        format_ != "json")
      throw UsageError(fmt::format(
          "--statistics goes with the formats text, concise and json, not {}", format_));
  }

  int once() {
    const Discovery found = find_files();
    if (found.files.empty() && !invocation_.has("--force-exclude")) {
      write(stderr, "warning: no .tx, .py or .ipynb files were found\n");
    }
    if (found.files.size() > 1 && invocation_.has("--entry")) {
      throw UsageError(
          "--entry goes with one file; for several, list them under `entries` in the "
          "configuration");
    }
    const Settings& settings = project_settings();
    spare_unprinted_advice(settings);
    Findings findings = check_with_progress(found);
    consult_baseline(settings, findings);
    present_undecided(findings.report, invocation_);
    write(stdout, rendered(findings));
    const Report& report = findings.report;

    const int status = exit_status(report);
    if (status == kExitCouldNotCheck) return status;
    if (invocation_.has("--exit-zero")) return kExitClean;
    const bool has_warnings = count_of(report.diagnostics, Severity::Warning) > 0;
    return settings.error_on_warning && has_warnings ? kExitErrorsFound : status;
  }

  [[noreturn]] void watch() {
    if (std::ranges::count(paths_, "-") != 0) throw UsageError("cannot watch standard input");
    while (true) {
      Stamps seen = stamps();
      if (is_terminal(stdout)) write(stdout, "\x1b[H\x1b[2J");
      try {
        once();
      } catch (const UsageError& error) {
        write_error(error.what());
      }
      // Imports are known only now; the other files keep their stamps from before the check.
      seen.merge(stamps());
      write(stderr, "Watching for changes; Ctrl-C stops.\n");
      await_change(seen);
      workspace_.forget_settings();
    }
  }

 private:
  using Stamps = std::map<std::string, std::optional<FileStamp>>;

  void await_change(const Stamps& seen) {
    while (true) {
      const auto start = std::chrono::steady_clock::now();
      const bool has_changed = stamps() != seen;
      const std::chrono::nanoseconds taken = std::chrono::steady_clock::now() - start;
      // An editor empties a file before it writes it.
      if (has_changed) return std::this_thread::sleep_for(kShortestWatchPause);
      std::this_thread::sleep_for(
          std::clamp(taken * kWatchPauseFactor, kShortestWatchPause, kLongestWatchPause));
    }
  }

  Discovery find_files() {
    return discover(workspace_, paths_,
                    {invocation_.has("--force-exclude"), invocation_.has("--tracked")});
  }

  /// What holds for the run as a whole comes from the configuration of its first path.
  const Settings& project_settings() {
    const std::string first = workspace_.name_of(paths_.front());
    return is_folder(first) ? workspace_.settings_in(first) : workspace_.settings_for(first);
  }

  Findings check_with_progress(const Discovery& found) {
    ProgressLine progress(found.files.size());
    return check_files(workspace_, found, threads_,
                       [&](std::size_t done) { progress.advance(done); });
  }

  void spare_unprinted_advice(const Settings& settings) {
    if (format_ == "concise" || invocation_.has("--statistics") ||
        invocation_.has("--update-baseline")) {
      workspace_.drop_unprinted = [](std::vector<Diagnostic>& diagnostics) { diagnostics.clear(); };
    } else {
      workspace_.drop_unprinted = settings.baseline ? baseline_filter(*settings.baseline) : nullptr;
    }
  }

  void consult_baseline(const Settings& settings, Findings& findings) {
    const bool updates = invocation_.has("--update-baseline");
    if (!settings.baseline) {
      if (updates) throw UsageError("--update-baseline needs --baseline FILE");
      return;
    }
    const std::string& path = *settings.baseline;
    const std::string name = printable(display_path(path));
    const int listed = updates ? update_baseline(path, findings, workspace_) : 0;
    const std::vector<std::string> stale = stale_entries(path, findings, workspace_);
    const int hidden = baseline_filter(path)(findings.report.diagnostics);
    if (hidden != 0 || updates) {
      write(stderr, fmt::format("{} {} {}.\n", name, updates ? "now lists" : "hides",
                                counted(updates ? listed : hidden, "diagnostic")));
    }
    if (!stale.empty()) write(stderr, stale_notice(name, stale));
  }

  std::string rendered(Findings& findings) const {
    if (!invocation_.has("--statistics")) {
      fit_to_checkout(findings, format_);
      return render(findings.report, format_, Palette::of(stdout));
    }
    return format_ == "json" ? render_statistics_as_json(findings.report)
                             : render_statistics(findings.report, Palette::of(stdout));
  }

  Stamps stamps() {
    Stamps found;
    try {
      for (const std::string& path : find_files().files) found[path] = stamp_of(path);
    } catch (const UsageError&) {
      // The configuration is wrong, as has been said. It is among the dependencies.
    }
    for (const std::string& path : workspace_.dependencies()) found[path] = stamp_of(path);
    return found;
  }

  const Invocation& invocation_;
  std::vector<std::string> paths_;
  std::string format_;
  int threads_;
  Workspace workspace_;
};

int check_paths(const Invocation& invocation) {
  CheckRun run(invocation);
  if (invocation.has("--watch")) run.watch();
  return run.once();
}

}  // namespace

Command check_command() {
  return {"check",
          "[PATH...]",
          "Checks files and folders, or - for standard input; by default the current folder",
          evaluation_options({
              {"--format", "FORMAT", "How to print what is found", format_names()},
              mode_option(),
              show_undecided_option(),
              {"--select", "CODE", "Report only these codes, or ALL", {}, true},
              {"--extend-select", "CODE", "Report these codes as well", {}, true},
              {"--ignore", "CODE", "Do not report these codes", {}, true},
              {"--exclude", "PATTERN", "Skip the files and folders that match", {}, true},
              {"--force-exclude", "", "Skip excluded files even when they are named"},
              {"--tracked", "", "In folders, check only the files that git tracks"},
              {"--statistics", "", "Count the diagnostics of each code instead of listing them"},
              {"--baseline", "FILE", "Hide the diagnostics that this file lists"},
              {"--update-baseline", "", "Write all current diagnostics to the baseline"},
              {"--error-on-warning", "", "Exit with 1 if there are warnings"},
              {"--exit-zero", "", "Exit with 0 even if there are errors"},
              {"--watch", "", "Check again whenever a file changes"},
              {"--threads", "N", "How many files to check at once; by default one a processor"},
          }),
          check_paths,
          true};
}

}  // namespace tsensor
