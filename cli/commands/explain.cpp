#include "cli/commands/shared.hpp"
#include "cli/output/formats.hpp"

namespace tsensor {
namespace {

int explain_file(const Invocation& invocation) {
  Workspace workspace(workspace_options(invocation));
  const Report report = check_operand(workspace, invocation);
  write(stdout, render_json(report, true));
  return exit_status(report);
}

}  // namespace

Command explain_command() {
  return {"explain", "FILE", "Shows the shape of every tensor expression",
          evaluation_options({{"--format", "FORMAT", "How to show it", {"json"}}, mode_option()}),
          explain_file};
}

}  // namespace tsensor
