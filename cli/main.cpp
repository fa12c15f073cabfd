#include <fmt/core.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <CLI/CLI.hpp>
#include <cstdio>
#include <map>
#include <string>

#include "cli/commands/command.hpp"
#include "cli/output/terminal.hpp"
#include "cli/project/files.hpp"
#include "cli/strings.hpp"
#include "cli/threads.hpp"

namespace tsensor {
namespace {

void declare_operands(CLI::App& parser, std::string_view usage, Invocation& invocation) {
  if (usage.empty()) return;
  const bool is_optional = usage.starts_with('[');
  const std::string_view name = usage.substr(is_optional ? 1 : 0);
  CLI::Option* operands =
      parser.add_option(std::string(name.substr(0, name.find_first_of(".]"))), invocation.operands);
  operands->type_name("")->required(!is_optional && !invocation.script_words);
  if (usage.find("...") == std::string_view::npos) operands->expected(1);
}

/// It takes a value only after `=`, so the word that follows it stays an operand.
void declare_flag_with_choices(CLI::App& parser, const Option& option, Invocation& invocation) {
  const auto store = [&invocation, &option](const std::string& value) {
    std::vector<std::string>& values = invocation.options[std::string(option.name)];
    if (value == "true") return values.clear();
    if (std::ranges::count(option.choices, value) == 0)
      throw UsageError(fmt::format("{} takes no value but {}, and was given '{}'", option.name,
                                   joined(option.choices, " or "), value));
    values = {value};
  };
  const std::string help(option.help);
  parser.add_flag(std::string(option.name), help)->each(store);
}

void declare(CLI::App& app, const Command& command, Invocation& invocation) {
  CLI::App& parser = *app.add_subcommand(std::string(command.name), std::string(command.summary));
  declare_operands(parser, command.operands, invocation);
  if (command.launches)
    parser.footer("After one script, the words that follow -- are its command line.");
  for (const Option& option : command.options) {
    const std::string name(option.name);
    const std::string help(option.help);
    if (option.value.empty() && !option.choices.empty()) {
      declare_flag_with_choices(parser, option, invocation);
      continue;
    }
    if (option.value.empty()) {
      parser.add_flag_callback(
          name, [&invocation, name] { invocation.options[name]; }, help);
      continue;
    }
    const auto store = [&invocation, name](const CLI::results_t& values) {
      invocation.options[name] = values;
      return true;
    };
    // Ruff's users know the option by this name.
    const std::string alias = name == "--format" ? ",--output-format" : "";
    CLI::Option* parsed = parser.add_option(name + alias, store, help);
    parsed->type_name(std::string(option.value))
        ->multi_option_policy(option.repeats ? CLI::MultiOptionPolicy::TakeAll
                                             : CLI::MultiOptionPolicy::TakeLast);
    if (!option.choices.empty()) parsed->check(CLI::IsMember(option.choices));
  }
}

/// Throws if the first argument is a word that names no command.
void require_known_command(std::string_view word) {
  std::vector<std::string_view> names;
  for (const Command& command : commands()) names.push_back(command.name);
  if (word.starts_with('-') || std::ranges::count(names, word) != 0) return;
  if (access(std::string(word).c_str(), F_OK) == 0) {
    throw UsageError(fmt::format("a command comes first, as in: tsensor check {}", word));
  }
  throw UsageError(unknown_word("command", word, names));
}

/// Throws if a word is a long option that the command does not have.
void require_known_options(const Command& command, const std::vector<std::string>& words) {
  std::vector<std::string_view> names = {"--help"};
  for (const Option& option : command.options) names.push_back(option.name);
  for (const std::string& word : words) {
    if (word.starts_with("--") && word != "--") {
      throw UsageError(unknown_word("option", word.substr(0, word.find('=')), names));
    }
  }
}

/// The arguments, with `help [COMMAND]` and `version` spelled as the options that they stand for.
std::vector<std::string> words_of(int argc, char** argv) {
  std::vector<std::string> words(argv + 1, argv + argc);
  if (!words.empty() && (words.front() == "help" || words.front() == "version")) {
    words.push_back("--" + words.front());
    words.erase(words.begin());
  }
  return words;
}

/// Removes `--` and the words after it, which it gives.
std::optional<std::vector<std::string>> take_tail(std::vector<std::string>& words) {
  const auto mark = std::ranges::find(words, "--");
  if (mark == words.end()) return std::nullopt;
  std::vector<std::string> tail(mark + 1, words.end());
  words.erase(mark, words.end());
  return tail;
}

/// Unless one script stands before `--`, the words after it are more operands.
void settle_tail(const Command& command, Invocation& invocation) {
  std::vector<std::string>& operands = invocation.operands;
  if (!invocation.script_words || (operands.size() == 1 && !is_folder(operands[0]))) return;
  for (const std::string& word : *invocation.script_words) {
    if (word.starts_with("--") && is_missing(word))
      throw UsageError(
          fmt::format("exactly one script must stand before --, to be given {}", word));
    operands.push_back(word);
  }
  invocation.script_words.reset();
  if (command.operands == "FILE" && operands.size() != 1)
    throw UsageError(fmt::format("{} takes one file (see --help)", command.name));
}

int dispatch(std::vector<std::string> words) {
  const std::string first = words.empty() ? "repl" : words.front();
  require_known_command(first);
  CLI::App app("Finds the expression that breaks a tensor program, and the shapes that broke it.",
               "tsensor");
  app.set_version_flag("-V,--version", fmt::format("tsensor {}", program_version()));
  app.require_subcommand(0, 1);
  const auto named = std::ranges::find(commands(), first, &Command::name);
  Invocation invocation;
  if (named != commands().end() && named->launches) invocation.script_words = take_tail(words);
  for (const Command& command : commands()) {
    if (words.empty() || first.starts_with('-') || first == command.name) {
      declare(app, command, invocation);
    }
  }
  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    if (named != commands().end()) require_known_options(*named, app.remaining(true));
    throw UsageError(fmt::format("{} (see --help)", error.what()));
  }
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  if (chosen.empty() && !is_terminal(stdin)) {
    write(stderr, app.help());
    return kExitCouldNotCheck;
  }
  const std::string name = chosen.empty() ? "repl" : chosen.front()->get_name();
  const Command& command = *std::ranges::find(commands(), name, &Command::name);
  settle_tail(command, invocation);
  int status = kExitCouldNotCheck;
  run_on_large_stacks(1, [&] { status = command.run(invocation); });
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    throw UsageError("cannot write to standard output");
  }
  return status;
}

}  // namespace
}  // namespace tsensor

int main(int argc, char** argv) {
#ifdef __GLIBC__
  // Otherwise a thread's heap grows by a page at a time, with a system call for each.
  mallopt(M_TOP_PAD, 1 << 20);
#endif
  try {
    return tsensor::dispatch(tsensor::words_of(argc, argv));
  } catch (const std::exception& error) {
    tsensor::write_error(error.what());
    return tsensor::kExitCouldNotCheck;
  }
}
