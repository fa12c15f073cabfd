#include "cli/project/launches.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analyzer/shell_words.hpp"
#include "cli/project/files.hpp"
#include "cli/strings.hpp"
#include "interpreter/files/file_system.hpp"

namespace tsensor {
namespace {

/// The files and folders that the words of a launch name, alone or after `=` or `@`.
std::vector<std::string> paths_named(const Launch& launch, const std::string& project,
                                     FileSystem& files) {
  std::vector<std::string> texts = launch.arguments.value_or(std::vector<std::string>());
  for (const auto& variable : launch.variables) texts.push_back(variable.second);
  std::vector<std::string> paths;
  for (const std::string& text : texts) {
    for (const std::string& name : {text, text.substr(text.find_first_of("=@") + 1)}) {
      const std::string path = join_path(launch.folder, name);
      if (name.empty() || folder_holds(path, project) || std::ranges::count(paths, path) != 0 ||
          files.kind_of(path) == FileSystem::Kind::Missing)
        continue;
      // Whoever can change the project can put a link in the place of one of its files.
      const bool is_linked = folder_holds(project, path) &&
                             files.real_path(path) !=
                                 join_path(files.real_path(project), relative_path(path, project));
      if (!is_linked) paths.push_back(path);
    }
  }
  return paths;
}

}  // namespace

std::vector<std::string> shell_words(std::string_view line) {
  std::vector<std::string> words;
  bool is_in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    char letter = line[at];
    const char next = at + 1 < line.size() ? line[at + 1] : '\0';
    const bool escapes =
        letter == '\\' && next != 0 && quote != '\'' &&
        (quote == 0 || std::string_view("\"\\$`\n").find(next) != std::string_view::npos);
    if (escapes) {
      letter = line[++at];
      if (letter == '\n') continue;
    } else if (quote == 0 && (letter == ' ' || letter == '\t' || letter == '\n')) {
      is_in_word = false;
      continue;
    }
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    if (!escapes && (quote == 0 ? letter == '"' || letter == '\'' : letter == quote)) {
      quote = quote == 0 ? letter : '\0';
    } else {
      words.back() += letter;
    }
  }
  if (quote != 0) throw UsageError(fmt::format("the command line lacks a closing {}", quote));
  return words;
}

std::vector<LaunchOptions> launches_of(const std::string& path, const Settings& settings,
                                       const EvaluatorOptions& options) {
  auto found = settings.launches.find("");
  const bool is_configured = found == settings.launches.end();
  if (is_configured) found = settings.launches.find(path);
  if (found == settings.launches.end()) return {};
  std::vector<LaunchOptions> launches;
  for (Launch launch : found->second) {
    launch.variables = options.launch.variables;
    std::string project = options.project.folder;
    std::vector<std::string> readable;
    if (project.empty()) {
      const bool is_below = launch.folder != "/" && folder_holds(launch.folder, path);
      readable.push_back(project = is_below ? launch.folder : parent_of(path));
    }
    for (std::string& named : paths_named(launch, project, *options.files))
      readable.push_back(std::move(named));
    std::string name = shell_quoted(relative_path(path, launch.folder));
    for (const std::string& word : launch.arguments.value_or(std::vector<std::string>()))
      name += " " + shell_quoted(word);
    launches.push_back({std::move(launch), std::move(readable), is_configured ? name : ""});
  }
  return launches;
}

}  // namespace tsensor
