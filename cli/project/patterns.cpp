#include "cli/project/patterns.hpp"

#include <fnmatch.h>

#include "cli/strings.hpp"

namespace tsensor {
namespace {

constexpr std::string_view kAnyFolders = "**";

/// Goes back only to the last `**`, so that many of them cost no more than one.
bool matches(const std::vector<std::string>& parts, const std::vector<std::string>& names) {
  std::size_t part = 0;
  std::optional<std::pair<std::size_t, std::size_t>> retry;
  for (std::size_t name = 0; name < names.size();) {
    if (part < parts.size() && parts[part] == kAnyFolders) {
      retry = {++part, name};
    } else if (part < parts.size() && fnmatch(parts[part].c_str(), names[name].c_str(), 0) == 0) {
      ++part;
      ++name;
    } else if (retry) {
      part = retry->first;
      name = ++retry->second;
    } else {
      return false;
    }
  }
  return part == parts.size();
}

}  // namespace

std::string_view pattern_in(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  std::size_t end = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] != ' ') end = (line[at] == '\\' ? ++at : at) + 1;
  }
  return line.substr(0, end);
}

void Patterns::add(std::string_view line) {
  line = pattern_in(line);
  if (line.empty() || line.starts_with('#')) return;
  Pattern pattern{.is_negated = line.starts_with('!'), .is_for_folders = line.ends_with('/')};
  if (pattern.is_negated) line.remove_prefix(1);
  if (pattern.is_for_folders) line.remove_suffix(1);
  if (line.find('/') == std::string_view::npos) pattern.parts.emplace_back(kAnyFolders);
  for (const std::string_view part : split(line, '/')) {
    const bool is_stars = part.size() > 1 && part.find_first_not_of('*') == part.npos;
    if (!part.empty() && part != ".") pattern.parts.emplace_back(is_stars ? kAnyFolders : part);
  }
  // At the end it stands for at least one name.
  if (!pattern.parts.empty() && pattern.parts.back() == kAnyFolders)
    pattern.parts.emplace_back("*");
  patterns_.push_back(std::move(pattern));
}

std::optional<bool> Patterns::verdict(std::string_view path, bool is_folder) const {
  const std::string prefix = folder_ == "/" ? folder_ : folder_ + "/";
  if (patterns_.empty() || !path.starts_with(prefix)) return std::nullopt;
  const std::vector<std::string_view> pieces = split(path.substr(prefix.size()), '/');
  const std::vector<std::string> names(pieces.begin(), pieces.end());
  for (auto pattern = patterns_.rbegin(); pattern != patterns_.rend(); ++pattern) {
    if ((is_folder || !pattern->is_for_folders) && matches(pattern->parts, names)) {
      return !pattern->is_negated;
    }
  }
  return std::nullopt;
}

bool Patterns::covers(std::string_view file, bool is_folder) const {
  for (std::size_t end = file.find('/', 1); end != file.npos; end = file.find('/', end + 1)) {
    if (verdict(file.substr(0, end), true).value_or(false)) return true;
  }
  return verdict(file, is_folder).value_or(false);
}

}  // namespace tsensor
