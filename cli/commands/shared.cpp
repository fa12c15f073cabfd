#include "cli/commands/shared.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/shell_words.hpp"
#include "cli/output/causes.hpp"
#include "cli/output/terminal.hpp"
#include "cli/output/text.hpp"
#include "cli/project/installation.hpp"
#include "cli/project/linter.hpp"
#include "cli/strings.hpp"

namespace tsensor {
namespace {

std::vector<std::string> listed(const Invocation& invocation, std::string_view option) {
  std::vector<std::string> items;
  for (const std::string& value : invocation.values(option)) {
    for (const std::string_view item : split(value, ',')) items.emplace_back(trimmed(item));
  }
  return items;
}

Codes codes_of(const Invocation& invocation, std::string_view option) {
  Codes codes;
  for (const std::string& code : listed(invocation, option)) add_code(codes, code);
  return codes;
}

/// What the command line says of how the script is started, and in which environment.
Settings surroundings_of(const Invocation& invocation) {
  Settings settings;
  if (invocation.script_words)
    settings.launches[""] = {{invocation.script_words, absolute_path(".")}};
  for (const std::string& variable : invocation.values("--env")) {
    const std::size_t sign = variable.find('=');
    if (sign == 0 || sign == std::string::npos)
      throw UsageError(fmt::format("--env: '{}' is not NAME=VALUE", variable));
    settings.variables[variable.substr(0, sign)] = variable.substr(sign + 1);
  }
  for (const std::string& path : invocation.values("--data-path"))
    settings.data_paths.push_back(absolute_path(path));
  if (const auto python = invocation.value("--python")) {
    settings.python = absolute_path(*python);
    require_environment(*settings.python);
  }
  settings.has_no_site_packages = invocation.has("--no-site-packages");
  return settings;
}

Settings overrides_of(const Invocation& invocation) {
  Settings settings = surroundings_of(invocation);
  if (const auto mode = invocation.value("--mode")) settings.mode = parse_mode(*mode);
  if (const auto size = invocation.value("--max-memory"))
    settings.memory_limit = parse_memory(*size);
  if (const auto time = invocation.value("--timeout")) settings.time_limit = parse_seconds(*time);
  if (const auto path = invocation.value("--baseline")) settings.baseline = absolute_path(*path);
  if (invocation.has("--entry")) settings.entries[""] = invocation.values("--entry");
  for (const std::string& folder : invocation.values("--search-path")) {
    if (!is_folder(folder)) throw UsageError(fmt::format("--search-path: no folder {}", folder));
    settings.search_paths.push_back(absolute_path(folder));
  }
  Patterns& excluded = settings.exclude.emplace_back(absolute_path("."));
  for (const std::string& pattern : listed(invocation, "--exclude")) excluded.add(pattern);
  if (invocation.has("--select")) settings.select = codes_of(invocation, "--select");
  settings.extend_select = codes_of(invocation, "--extend-select");
  if (invocation.has("--show-undecided"))
    settings.extend_select.insert({"undecided", "unmodelled"});
  settings.ignore = codes_of(invocation, "--ignore");
  settings.error_on_warning = invocation.has("--error-on-warning");
  return settings;
}

}  // namespace

std::optional<CacheFolder> cache_of(const Invocation& invocation) {
  if (invocation.has("--no-cache")) return std::nullopt;
  const std::optional<std::string> folder = invocation.value("--cache-dir");
  if (!folder) return CacheFolder::of_user();
  if (folder->empty() || is_regular_file(*folder))
    throw UsageError(fmt::format("--cache-dir: '{}' is not a folder", *folder));
  return CacheFolder(absolute_path(*folder));
}

Workspace::Options workspace_options(const Invocation& invocation) {
  Workspace::Options options{.overrides = overrides_of(invocation),
                             .configuration = invocation.value("--config"),
                             .is_isolated = invocation.has("--isolated"),
                             .cache = cache_of(invocation)};
  options.stdin_name = invocation.value("--stdin-filename").value_or(options.stdin_name);
  return options;
}

Report check_operand(Workspace& workspace, const Invocation& invocation,
                     const Inspectors& inspectors) {
  const std::string& path = invocation.operands.front();
  Report report =
      check_file(workspace, path, workspace.options_for(workspace.name_of(path)), inspectors);
  workspace.finish(report);
  present_undecided(report, invocation);
  return report;
}

Option show_undecided_option() {
  return {
      "--show-undecided",
      "",
      "Say where knowledge was first lost, and what would restore it; with =all, list every site",
      {"all"}};
}

void present_undecided(Report& report, const Invocation& invocation) {
  std::string repeated;
  for (const std::string_view option : {"--config", "--isolated", "--python", "--no-site-packages",
                                        "--search-path", "--data-path", "--env"}) {
    const std::vector<std::string> values = invocation.values(option);
    if (invocation.has(option) && values.empty()) repeated += fmt::format("{} ", option);
    for (const std::string& value : values)
      repeated += fmt::format("{} {} ", option, shell_quoted(value));
  }
  for (RootCause& cause : report.unseen.causes)
    for (Remedy& remedy : cause.remedies)
      if (remedy.text.starts_with(kCheckCommand))
        remedy.text.insert(kCheckCommand.size(), repeated);
  const std::string format = invocation.value("--format").value_or("text");
  const bool lists_sites =
      is_among(format, "json github gitlab junit sarif") || invocation.has("--statistics");
  if (invocation.has("--show-undecided") && !invocation.value("--show-undecided") && !lists_sites)
    show_causes(report, format == "concise");
}

int exit_status(const Report& report) {
  if (std::ranges::any_of(report.diagnostics, is_tool_failure, &Diagnostic::code)) {
    return kExitCouldNotCheck;
  }
  return report.has_errors() ? kExitErrorsFound : kExitClean;
}

void OutputPrinter::on_output(std::string_view text) { write(stdout, text); }

void OutputPrinter::on_skipped_write(Place place) {
  if (!noted_.insert(place.node).second) return;
  write(stderr, printable(fmt::format("{}: note: {} was skipped, since tsensor writes no files",
                                      position_text(Location::of(place)), quoted_source(place))) +
                    "\n");
}

}  // namespace tsensor
