#include "cli/commands/shared.hpp"
#include "cli/lsp/workers.hpp"

namespace tsensor {
namespace {

int serve(const Invocation& invocation) {
  return lsp::serve(workspace_options(invocation)).value_or(kExitErrorsFound);
}

}  // namespace

Command lsp_command() {
  return {"lsp", "", "Serves an editor over standard input and output",
          project_options({{"--stdio", "", "Changes nothing; some editors always pass it"}}),
          serve};
}

}  // namespace tsensor
