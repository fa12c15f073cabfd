#include "cli/git/git_config.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <utility>

#include "cli/project/files.hpp"
#include "cli/project/patterns.hpp"
#include "cli/strings.hpp"

namespace tsensor {
namespace {

std::string variable_or(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : otherwise;
}

std::string with_home(std::string_view path) {
  return path.starts_with("~/") ? variable_or("HOME", "") + std::string(path.substr(1))
                                : std::string(path);
}

std::string users_git_folder() {
  return variable_or("XDG_CONFIG_HOME", with_home("~/.config")) + "/git";
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

/// Removes text up to an unquoted character of `ends`, or the end of the line, and gives it without
/// its quotes, its escapes and the blanks around it.
std::string take_config_text(std::string_view& rest, std::string_view ends) {
  std::string text, blanks;
  for (bool is_quoted = false; !rest.empty() && rest.front() != '\n'; rest.remove_prefix(1)) {
    const char c = rest.front();
    if (!is_quoted && ends.find(c) != std::string_view::npos) break;
    if (!is_quoted && (c == ' ' || c == '\t')) {
      if (!text.empty()) blanks += c;
      continue;
    }
    text += std::exchange(blanks, "");
    if (c == '"') {
      is_quoted = !is_quoted;
    } else if (c == '\\' && rest.size() > 1) {
      rest.remove_prefix(1);
      if (rest.front() != '\n') text += rest.front() == 't' ? '\t' : rest.front();
    } else {
      text += c;
    }
  }
  return text;
}

bool take_config_mark(std::string_view& rest, char mark) {
  if (!rest.starts_with(mark)) return false;
  rest.remove_prefix(1);
  return true;
}

}  // namespace

GitConfig::GitConfig(std::string own_folder, const std::string& common_folder)
    : own_folder_(std::move(own_folder)) {
  const std::string skips_system = lower_case(variable_or("GIT_CONFIG_NOSYSTEM", "0"));
  if (skips_system == "0" || skips_system == "false")
    read(variable_or("GIT_CONFIG_SYSTEM", "/etc/gitconfig"));
  if (const char* global = std::getenv("GIT_CONFIG_GLOBAL")) {
    read(global);
  } else {
    read(users_git_folder() + "/config");
    read(with_home("~/.gitconfig"));
  }
  read(common_folder + "/config");
  read(own_folder_ + "/config.worktree");
}

std::string GitConfig::excludes_file() const {
  const auto found = values_.find("core.excludesfile");
  return found != values_.end() ? with_home(found->second) : users_git_folder() + "/ignore";
}

bool GitConfig::has_long_hashes() const {
  const auto found = values_.find("extensions.objectformat");
  return found != values_.end() && found->second == "sha256";
}

void GitConfig::read(const std::string& path) {
  // Includes may form a cycle.
  constexpr int kMostIncludes = 100;
  const std::string text = replaced(replaced(text_or_nothing(path), "\uFEFF", ""), "\r\n", "\n");
  std::string section, subsection;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string key = lower_case(take_config_text(rest, "[=#;"));
    if (take_config_mark(rest, '[')) {
      section = lower_case(take_config_text(rest, " \t]"));
      subsection = take_config_text(rest, "]");
      take_config_mark(rest, ']');
      continue;
    }
    if (take_config_mark(rest, '=')) {
      const std::string value = take_config_text(rest, "#;");
      if (key == "path" &&
          (section == "include" || (section == "includeif" && holds(subsection, path)))) {
        if (++includes_ <= kMostIncludes)
          read(join_path(parent_of(absolute_path(path)), with_home(value)));
      } else if (subsection.empty()) {
        values_[std::string(section).append(".").append(key)] = value;
      }
    }
    rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
  }
}

bool GitConfig::holds(std::string_view condition, const std::string& path) const {
  const std::string_view kind = condition.substr(0, condition.find(':') + 1);
  if (kind != "gitdir:" && kind != "gitdir/i:") return false;
  const auto folded = [&](const std::string& text) {
    return kind == "gitdir:" ? text : lower_case(text);
  };
  std::string pattern = with_home(condition.substr(kind.size()));
  if (pattern.starts_with("./")) pattern.replace(0, 1, parent_of(absolute_path(path)));
  if (!pattern.starts_with('/')) pattern.insert(0, "**/");
  if (pattern.ends_with('/')) pattern += "**";
  Patterns patterns("/");
  patterns.add(folded(pattern));
  return patterns.verdict(folded(own_folder_), true) ||
         patterns.verdict(folded(followed(own_folder_)), true);
}

}  // namespace tsensor
