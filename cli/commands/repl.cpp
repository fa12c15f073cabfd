#include <fmt/core.h>

#include <atomic>
#include <csignal>
#include <iostream>

#include "cli/output/terminal.hpp"
#include "cli/repl/entry_reader.hpp"
#include "cli/repl/line_editor.hpp"
#include "cli/repl/session.hpp"

namespace tsensor {
namespace {

constexpr const char* kFirstPrompt = ">>> ";
constexpr const char* kLaterPrompt = "... ";

std::atomic<bool> interrupted = false;

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { interrupted = true; };
  sigaction(SIGINT, &action, nullptr);
}

void converse(Session& session) {
  write(stdout,
        fmt::format("tsensor {}. :help lists the commands; Ctrl-D leaves.\n", program_version()));
  catch_interrupts();
  LineEditor editor([&](std::string_view line) { return session.completions(line); });
  EntryReader reader;
  while (!session.has_quit()) {
    interrupted = false;
    const std::optional<std::string> line =
        editor.read(reader.is_midway() ? kLaterPrompt : kFirstPrompt);
    if (!line) {
      write(stdout, "\n");
      if (!reader.flush() && !interrupted) return;
      continue;
    }
    for (const std::string& entry : reader.feed(*line, !has_waiting_input())) {
      if (!interrupted) session.submit(entry);
    }
  }
}

void echo(std::string_view entry) {
  const char* prompt = kFirstPrompt;
  for (const std::string_view line : split(entry.substr(0, entry.size() - 1), '\n')) {
    write(stdout,
          fmt::format("{}\n", trimmed(std::exchange(prompt, kLaterPrompt) + printable(line))));
  }
}

void read_piped(Session& session, bool echoes) {
  const auto submit = [&](const std::string& entry) {
    if (session.has_quit()) return;
    if (echoes) echo(entry);
    session.submit(entry);
  };
  EntryReader reader;
  for (std::string line; !session.has_quit() && std::getline(std::cin, line);) {
    for (const std::string& entry : reader.feed(line, false)) submit(entry);
  }
  if (const std::optional<std::string> entry = reader.flush()) submit(*entry);
}

int start_repl(const Invocation& invocation) {
  Workspace workspace(workspace_options(invocation));
  Session session(workspace, interrupted);
  for (const std::string& path : invocation.operands) {
    // A file that cannot be read ends the command here, rather than being one failed entry.
    workspace.sources.open(path);
    session.submit(":load " + path);
  }
  if (is_terminal(stdin) && is_terminal(stdout)) {
    converse(session);
    return kExitClean;
  }
  read_piped(session, invocation.has("--echo"));
  return session.has_failed() ? kExitErrorsFound : kExitClean;
}

}  // namespace

Command repl_command() {
  return {"repl", "[FILE]", "Starts an interactive prompt, after running a file if one is given",
          project_options({{"--echo", "", "Print piped input too, as it would look if typed"}}),
          start_repl};
}

}  // namespace tsensor
