// A session with the language server, one message a line.
#include "cli/lsp/server.hpp"
#include "cli/strings.hpp"
#include "tests/fuzz/targets.hpp"

namespace tsensor::fuzz {

bool messages(std::string_view input) {
  Sources disk;
  lsp::Checker checker({.is_isolated = true}, disk);
  bool was_refused = false;
  lsp::Server server([&](const Json& reply) {
    dump(reply);
    was_refused = was_refused || reply.contains("error");
  });
  server.handle(R"({"id": 0, "method": "initialize", "params": {}})");
  for (const std::string_view line : split(input, '\n')) {
    if (server.exit_status()) break;
    if (!line.empty()) server.handle(line);
    while (const std::optional<lsp::Job> job = server.next_job())
      server.finish(*job, checker.run(*job));
  }
  return !was_refused;
}

}  // namespace tsensor::fuzz
