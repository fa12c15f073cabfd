#include <fmt/core.h>

#include "cli/commands/shared.hpp"
#include "cli/output/text.hpp"

namespace tsensor {
namespace {

int run_file(const Invocation& invocation) {
  Workspace workspace(workspace_options(invocation));
  const SharedSource file = workspace.open(invocation.operands.front());
  OutputPrinter printer;
  const Report report = run(file, workspace.options_for(file->path()), {&printer});
  write(stderr, render_diagnostics(report, Palette::of(stderr)));
  if (!report.has_errors() && report.tally.undecided() != 0) {
    write(stderr, fmt::format("note: {} stayed undecided, for lack of values or shapes\n",
                              counted(report.tally.undecided(), "operation")));
  }
  return exit_status(report);
}

}  // namespace

Command run_command() {
  return {"run", "FILE", "Evaluates a script with real values, and prints what it prints",
          evaluation_options({}), run_file};
}

}  // namespace tsensor
