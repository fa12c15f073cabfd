#include "cli/project/installation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "cli/project/files.hpp"
#include "cli/strings.hpp"
#include "interpreter/files/file_system.hpp"

namespace tsensor {
namespace {

using Folders = std::vector<std::string>;

std::vector<FolderEntry> entries_or_nothing(const std::string& folder) {
  try {
    return is_folder(folder) ? list_folder(folder) : std::vector<FolderEntry>();
  } catch (const ReadError&) {
    return {};
  }
}

void add_folder(Folders& folders, std::string folder) {
  if (is_folder(folder) && std::ranges::count(folders, folder) == 0)
    folders.push_back(std::move(folder));
}

/// The launch's value if it has one, otherwise ours.
std::string variable_for(const Settings& settings, const std::string& name) {
  if (const auto own = settings.variables.find(name); own != settings.variables.end())
    return own->second;
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

/// The folder in `lib` of the prefix's Python, such as `python3.12`: `wanted`, or else the newest.
std::string release_in(const std::string& prefix, const std::string& wanted) {
  const auto is_release = [](std::string_view name) {
    return name.starts_with("python3.") || name.starts_with("pypy3.");
  };
  if (is_release(wanted) && is_folder(prefix + "/lib/" + wanted)) return wanted;
  // A conda environment's `lib` is slow to list.
  if (std::string own = last_name_of(followed(prefix + "/bin/python"));
      is_release(own) && is_folder(prefix + "/lib/" + own))
    return own;
  std::string newest;
  for (const auto& [name, is_folder] : entries_or_nothing(prefix + "/lib")) {
    if (is_folder && is_release(name) &&
        std::pair(name.size(), name) > std::pair(newest.size(), newest))
      newest = name;
  }
  return newest;
}

void add_sites(Folders& sites, const std::string& prefix, const std::string& release) {
  add_folder(sites, join_path(prefix, "Lib/site-packages"));
  if (release.empty()) return;
  add_folder(sites, join_path(prefix, "lib/" + release + "/site-packages"));
  if (followed(prefix + "/lib64") != followed(prefix + "/lib"))
    add_folder(sites, join_path(prefix, "lib64/" + release + "/site-packages"));
  // Debian's own Python.
  add_folder(sites, join_path(prefix, "local/lib/" + release + "/dist-packages"));
  add_folder(sites, join_path(prefix, "lib/python3/dist-packages"));
}

std::map<std::string, std::string> virtual_environment_settings(const std::string& prefix) {
  std::map<std::string, std::string> settings;
  const std::string text = text_or_nothing(prefix + "/pyvenv.cfg");
  for (const std::string_view line : split(text, '\n')) {
    if (const std::size_t sign = line.find('='); sign != line.npos)
      settings[std::string(trimmed(line.substr(0, sign)))] = trimmed(line.substr(sign + 1));
  }
  return settings;
}

/// `user_base` holds what `pip install --user` installs; it is empty if that is not to count.
Folders sites_under(const std::string& prefix, const std::string& interpreter,
                    const std::string& user_base) {
  auto settings = virtual_environment_settings(prefix);
  const std::string release = release_in(prefix, interpreter);
  const bool is_virtual = !settings.empty();
  Folders own;
  add_sites(own, prefix, release);
  if (own.empty() || (is_virtual && settings["include-system-site-packages"] != "true")) return own;
  Folders sites = is_virtual ? own : Folders();
  if (!user_base.empty()) add_sites(sites, user_base, release);
  add_sites(sites, is_virtual ? parent_of(join_path(prefix, settings["home"])) : prefix, release);
  return sites;
}

/// The `site-packages` of an environment or an interpreter; none if `path` is neither.
Folders sites_of(const std::string& path, const std::string& user_base) {
  if (is_folder(path)) {
    const bool is_site = path.ends_with("/site-packages") || path.ends_with("/dist-packages");
    return is_site ? Folders{path} : sites_under(path, "", user_base);
  }
  if (!is_regular_file(path)) return {};
  const std::string real = followed(path);
  const std::string name = real.substr(real.rfind('/') + 1);
  if (!name.starts_with("python") && !name.starts_with("pypy")) return {};
  // A virtual environment's interpreter is a link to another's.
  const std::string prefix = parent_of(parent_of(path));
  const bool is_virtual = is_regular_file(prefix + "/pyvenv.cfg");
  return sites_under(is_virtual ? prefix : parent_of(parent_of(real)), name, user_base);
}

/// The string literals in a line of generated Python.
std::vector<std::string> literals_in(std::string_view line) {
  std::vector<std::string> literals;
  for (std::size_t at = 0; (at = line.find_first_of("'\"", at)) != line.npos; ++at) {
    const char quote = line[at];
    std::string& text = literals.emplace_back();
    for (++at; at < line.size() && line[at] != quote; ++at) {
      if (line[at] == '\\' && at + 1 < line.size()) ++at;
      text += line[at];
    }
  }
  return literals;
}

/// Reads the finder that setuptools, or the `editables` package, writes for an editable install.
void add_editables(Installation& installation, const std::string& finder) {
  const std::string text = text_or_nothing(finder);
  for (const std::string_view line : split(text, '\n')) {
    if (!line.starts_with("MAPPING") && !line.starts_with("F.map_module(")) continue;
    const std::vector<std::string> literals = literals_in(line);
    for (std::size_t i = 0; i + 1 < literals.size(); i += 2) {
      std::string path = join_path(parent_of(finder), literals[i + 1]);
      if (path.ends_with("/__init__.py")) path = parent_of(path);
      if (is_missing(path)) path += ".py";
      if (!is_missing(path)) installation.editables.emplace_back(literals[i], std::move(path));
    }
  }
}

void add_site(Installation& installation, const std::string& site) {
  add_folder(installation.folders, site);
  for (const auto& [name, is_folder] : entries_or_nothing(site)) {
    if (is_folder || name.starts_with('.')) continue;
    if (name.ends_with(".py") &&
        (name.starts_with("__editable___") || name.starts_with("_editable_impl_")))
      add_editables(installation, join_path(site, name));
    if (!name.ends_with(".pth")) continue;
    const std::string text = text_or_nothing(join_path(site, name));
    for (const std::string_view line : split(text, '\n')) {
      const bool is_code = line.starts_with("import ") || line.starts_with("import\t");
      if (!is_code && !line.starts_with('#') && !trimmed(line).empty())
        add_folder(installation.folders, join_path(site, trimmed(line)));
    }
  }
}

std::string hub_cache_for(const Settings& settings) {
  for (const auto& [name, below] : {std::pair("HF_HUB_CACHE", "."),
                                    {"HUGGINGFACE_HUB_CACHE", "."},
                                    {"HF_HOME", "hub"},
                                    {"XDG_CACHE_HOME", "huggingface/hub"},
                                    {"HOME", ".cache/huggingface/hub"}}) {
    const std::string folder = variable_for(settings, name);
    if (folder.empty()) continue;
    const std::string cache = join_path(absolute_path(folder), below);
    return is_folder(cache) ? cache : "";
  }
  return "";
}

}  // namespace

void require_environment(const std::string& path) {
  if (!sites_of(path, "").empty()) return;
  throw UsageError(fmt::format(
      "{} is not a Python environment or its interpreter: {}", display_path(path),
      is_missing(path) ? "there is no such file or folder" : "no site-packages belongs to it"));
}

Installation find_installation(const Settings& settings, const std::string& project) {
  Installation installation{.hub_cache = hub_cache_for(settings)};
  if (settings.has_no_site_packages) return installation;
  const std::string leading = variable_for(settings, "PYTHONPATH");
  for (const std::string_view folder : split(leading, ':'))
    if (!leading.empty()) add_folder(installation.leading_folders, absolute_path(folder));

  const std::string home = variable_for(settings, "HOME");
  const bool has_user_site = !home.empty() && variable_for(settings, "PYTHONNOUSERSITE").empty();
  for (const std::string& environment :
       {settings.python.value_or(""), variable_for(settings, "VIRTUAL_ENV"),
        variable_for(settings, "CONDA_PREFIX"), join_path(project, ".venv")}) {
    if (environment.empty()) continue;
    for (const std::string& site :
         sites_of(absolute_path(environment), has_user_site ? join_path(home, ".local") : ""))
      add_site(installation, site);
    if (!installation.folders.empty()) break;
  }
  return installation;
}

}  // namespace tsensor
