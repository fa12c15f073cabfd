#include "cli/commands/shared.hpp"
#include "cli/lsp/server.hpp"
#include "cli/lsp/transport.hpp"

namespace tsensor {
namespace {

int serve(const Invocation& invocation) {
  Workspace workspace(workspace_options(invocation));
  Transport transport;
  LanguageServer server(workspace, Transport::send);
  while (true) {
    while (server.has_stale_document() && !transport.has_waiting_message()) server.refresh_next();
    const std::optional<std::string> body = transport.receive();
    if (!body) return kExitErrorsFound;
    server.handle(*body);
    if (const std::optional<int> status = server.exit_status()) return *status;
  }
}

}  // namespace

Command lsp_command() {
  return {"lsp", "", "Serves an editor over standard input and output",
          project_options({{"--stdio", "", "Changes nothing; some editors always pass it"}}),
          serve};
}

}  // namespace tsensor
