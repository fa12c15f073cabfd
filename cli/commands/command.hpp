#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/usage_error.hpp"

namespace tsensor {

inline constexpr int kExitClean = 0;
inline constexpr int kExitErrorsFound = 1;
inline constexpr int kExitCouldNotCheck = 2;

struct Option {
  /// With its dashes.
  std::string_view name;
  /// What the help calls its value; empty for a flag. Shells complete FILE, PATH, DIR and CODE.
  std::string_view value;
  std::string_view help;
  /// A flag may be given one of these after `=`.
  std::vector<std::string> choices;
  bool repeats = false;
};

/// A command's arguments, once parsed.
struct Invocation {
  std::vector<std::string> operands;
  /// The words after `--`, if they are the command line of the one script before it.
  std::optional<std::vector<std::string>> script_words;
  std::map<std::string, std::vector<std::string>, std::less<>> options;

  bool has(std::string_view option) const { return options.contains(option); }
  std::vector<std::string> values(std::string_view option) const;
  std::optional<std::string> value(std::string_view option) const;
};

/// The parser, the help, the man page and the shell completions are all made from these.
struct Command {
  std::string_view name;
  /// As a usage line has them: `FILE`, `[CODE]`, `[PATH...]`.
  std::string_view operands;
  std::string_view summary;
  std::vector<Option> options;
  /// Runs on a thread with a large stack, and returns the exit status. May throw UsageError.
  int (*run)(const Invocation& invocation) = nullptr;
  /// Whether `FILE -- WORD...` gives a script its command line.
  bool launches = false;
};

std::span<const Command> commands();
std::string_view program_version();

/// `more`, then the options that say where imports and settings are, and what the limits are.
std::vector<Option> project_options(std::vector<Option> more);
/// The same, with the options of a command that evaluates a file.
std::vector<Option> evaluation_options(std::vector<Option> more);
Option mode_option();
Option cache_folder_option();

Command check_command();
Command run_command();
Command explain_command();
Command graph_command();
Command repl_command();
Command lsp_command();
Command live_command();
Command ops_command();
Command rule_command();
Command generate_command();
Command clean_command();

}  // namespace tsensor
