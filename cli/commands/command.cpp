#include "cli/commands/command.hpp"

#include <utility>

namespace tsensor {

std::span<const Command> commands() {
  static const std::vector<Command> table = {
      check_command(), run_command(),      explain_command(), graph_command(),
      repl_command(),  lsp_command(),      live_command(),    ops_command(),
      rule_command(),  generate_command(), clean_command(),
  };
  return table;
}

std::string_view program_version() { return TSENSOR_VERSION; }

std::vector<std::string> Invocation::values(std::string_view option) const {
  const auto found = options.find(option);
  return found != options.end() ? found->second : std::vector<std::string>();
}

std::optional<std::string> Invocation::value(std::string_view option) const {
  const std::vector<std::string> all = values(option);
  return all.empty() ? std::nullopt : std::optional(all.back());
}

Option mode_option() {
  return {"--mode",
          "MODE",
          "static computes shapes only, dynamic values too; auto is static, then dynamic for a .tx "
          "script that needs it",
          {"auto", "static", "dynamic"}};
}

Option cache_folder_option() {
  return {"--cache-dir", "DIR", "The folder of the cache; by default $XDG_CACHE_HOME/tsensor"};
}

std::vector<Option> project_options(std::vector<Option> more) {
  more.insert(
      more.end(),
      {{"--search-path", "DIR", "Another folder to look for imports in", {}, true},
       {"--python", "PATH", "The Python environment, or its interpreter, whose packages are read"},
       {"--no-site-packages", "", "Read no installed packages"},
       {"--env", "NAME=VALUE", "A variable of the script's environment", {}, true},
       {"--data-path", "DIR", "A folder outside the project whose text may be read", {}, true},
       {"--max-memory", "SIZE", "The most memory to spend on values, such as 512M or 4G"},
       {"--timeout", "SECONDS", "The most time to spend on one evaluation"},
       {"--config", "FILE", "The configuration to use instead of the nearest one"},
       {"--isolated", "", "Use no configuration file"},
       cache_folder_option(),
       {"--no-cache", "", "Neither read nor write the cache"}});
  return more;
}

std::vector<Option> evaluation_options(std::vector<Option> more) {
  more.insert(more.end(),
              {{"--entry", "SOURCE", "A call to evaluate after the file, in its globals", {}, true},
               {"--stdin-filename", "FILE", "The name to give standard input"}});
  return project_options(std::move(more));
}

}  // namespace tsensor
