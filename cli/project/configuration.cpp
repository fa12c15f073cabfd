#include "cli/project/configuration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cli/project/files.hpp"
#include "cli/project/launches.hpp"
#include "interpreter/formats/toml.hpp"

namespace tsensor {
namespace {

/// Reads one file, and keeps track of the key or value that any complaint is about.
class Reader {
 public:
  explicit Reader(const std::string& path)
      : name_(display_path(path)), folder_(parent_of(absolute_path(path))) {}

  Settings read(const toml::node& root) {
    for (const auto& [key, value] : table(root)) {
      at = key.source().begin;
      const auto* const found = std::ranges::find(kKeys, key.str(), &Key::name);
      if (found == kKeys.end()) {
        std::array<std::string_view, kKeys.size()> names;
        std::ranges::transform(kKeys, names.begin(), &Key::name);
        throw UsageError(unknown_word("key", key.str(), names));
      }
      (this->*found->read)(value);
    }
    return std::move(settings_);
  }

  toml::source_position at{1, 1};

 private:
  template <typename T>
  const auto& expect(const toml::node& node, std::string_view kind) {
    at = node.source().begin;
    if (!node.is<T>()) throw UsageError(fmt::format("expected {}", kind));
    return *node.as<T>();
  }
  const toml::table& table(const toml::node& node) { return expect<toml::table>(node, "a table"); }
  const toml::array& list(const toml::node& node) {
    return expect<toml::array>(node, "a list of strings");
  }
  const std::string& text(const toml::node& node) {
    return expect<std::string>(node, "a string").get();
  }
  bool flag(const toml::node& node) { return expect<bool>(node, "true or false").get(); }
  std::string existing_file(const toml::key& file) {
    at = file.source().begin;
    std::string path = join_path(folder_, file.str());
    if (is_regular_file(path)) return path;
    throw UsageError(fmt::format("there is no file '{}'; a path here needs quotes", file.str()));
  }
  Location location_of(const toml::node& node) const {
    const auto position = [](toml::source_position place) {
      return Position{static_cast<int>(place.line), static_cast<int>(place.column)};
    };
    return {
        .file = name_, .begin = position(node.source().begin), .end = position(node.source().end)};
  }
  std::string amount(const toml::node& node) {
    at = node.source().begin;
    return node.is_number() ? fmt::format("{}", node.value_or(0.0)) : text(node);
  }
  Codes codes(const toml::node& node) {
    Codes found;
    for (const toml::node& code : list(node)) add_code(found, text(code));
    return found;
  }

  void read_exclude(const toml::node& node) {
    Patterns& patterns = settings_.exclude.emplace_back(folder_);
    for (const toml::node& pattern : list(node)) patterns.add(text(pattern));
  }
  void read_select(const toml::node& node) { settings_.select = codes(node); }
  void read_extend_select(const toml::node& node) { settings_.extend_select = codes(node); }
  void read_ignore(const toml::node& node) { settings_.ignore = codes(node); }
  void read_per_file_ignores(const toml::node& node) {
    for (const auto& [pattern, ignored] : table(node)) {
      settings_.per_file_ignores.emplace_back(Patterns(folder_), codes(ignored));
      settings_.per_file_ignores.back().first.add(pattern.str());
    }
  }
  void read_severity(const toml::node& node) {
    constexpr std::array<std::string_view, 3> kNames = {"error", "warning", "note"};
    for (const auto& [key, name] : table(node)) {
      at = key.source().begin;
      Codes named;
      add_code(named, key.str());
      const std::optional<Severity> severity = parse_severity(text(name));
      if (!severity) throw UsageError(unknown_word("severity", text(name), kNames));
      for (const std::string& code : named) settings_.severities[code] = *severity;
    }
  }
  void read_search_paths(const toml::node& node) {
    for (const toml::node& path : list(node)) {
      settings_.search_paths.push_back(join_path(folder_, text(path)));
    }
  }
  void read_data_paths(const toml::node& node) {
    for (const toml::node& path : list(node))
      settings_.data_paths.push_back(join_path(folder_, text(path)));
  }
  void read_python(const toml::node& node) { settings_.python = join_path(folder_, text(node)); }
  void read_no_site_packages(const toml::node& node) {
    settings_.has_no_site_packages = flag(node);
  }
  void read_env(const toml::node& node) {
    for (const auto& [name, value] : table(node))
      settings_.variables[std::string(name.str())] = text(value);
  }
  void read_launches(const toml::node& node) {
    for (const auto& [file, lines] : table(node)) {
      const std::string path = existing_file(file);
      for (const toml::node& line : list(lines))
        settings_.launches[path].push_back({shell_words(text(line)), folder_});
    }
  }
  void read_entries(const toml::node& node) {
    for (const auto& [file, calls] : table(node)) {
      const std::string path = existing_file(file);
      for (const toml::node& call : list(calls)) {
        settings_.entries[path].push_back(text(call));
        settings_.entry_places[path].push_back(location_of(call));
      }
    }
  }
  void read_mode(const toml::node& node) { settings_.mode = parse_mode(text(node)); }
  void read_max_memory(const toml::node& node) {
    settings_.memory_limit = parse_memory(amount(node));
  }
  void read_timeout(const toml::node& node) { settings_.time_limit = parse_seconds(amount(node)); }
  void read_baseline(const toml::node& node) {
    settings_.baseline = join_path(folder_, text(node));
  }
  void read_error_on_warning(const toml::node& node) { settings_.error_on_warning = flag(node); }

  struct Key {
    std::string_view name;
    void (Reader::*read)(const toml::node&);
  };
  static constexpr std::array<Key, 18> kKeys = {{
      {"baseline", &Reader::read_baseline},
      {"data-paths", &Reader::read_data_paths},
      {"entries", &Reader::read_entries},
      {"env", &Reader::read_env},
      {"error-on-warning", &Reader::read_error_on_warning},
      {"exclude", &Reader::read_exclude},
      {"extend-select", &Reader::read_extend_select},
      {"ignore", &Reader::read_ignore},
      {"launches", &Reader::read_launches},
      {"max-memory", &Reader::read_max_memory},
      {"mode", &Reader::read_mode},
      {"no-site-packages", &Reader::read_no_site_packages},
      {"per-file-ignores", &Reader::read_per_file_ignores},
      {"python", &Reader::read_python},
      {"search-paths", &Reader::read_search_paths},
      {"select", &Reader::read_select},
      {"severity", &Reader::read_severity},
      {"timeout", &Reader::read_timeout},
  }};

  std::string name_;
  std::string folder_;
  Settings settings_;
};

UsageError located(const std::string& path, toml::source_position at, std::string_view message) {
  return UsageError(fmt::format("{}:{}:{}: {}", display_path(path), at.line, at.column, message));
}

}  // namespace

std::optional<Settings> read_configuration(const std::string& path) {
  const std::string text = read_file(path);
  const bool is_shared = path.ends_with(kPythonProjectFile);
  // Another tool's mistakes in a shared file are not ours to stop at.
  if (is_shared && text.find("tsensor") == std::string::npos) return std::nullopt;
  Reader reader(path);
  try {
    const toml::table document = toml::parse(text);
    const toml::node* root = document["tool"]["tsensor"].node();
    if (root == nullptr && !is_shared) root = &document;
    return root != nullptr ? std::optional(reader.read(*root)) : std::nullopt;
  } catch (const toml::parse_error& error) {
    throw located(path, error.source().begin, error.description());
  } catch (const UsageError& error) {
    throw located(path, reader.at, error.what());
  }
}

std::vector<std::string> package_folders(std::string_view text) {
  constexpr std::string_view kFolderKeys[] = {
      "tool.setuptools.packages.find.where", "tool.setuptools.package-dir.",
      "tool.poetry.packages[0].from",        "tool.pdm.build.package-dir",
      "tool.maturin.python-source",          "tool.uv.build-backend.module-root",
      "tool.pytest.ini_options.pythonpath",  "tool.pytest.pythonpath"};
  std::vector<std::string> folders;
  const auto add = [&](const toml::node& node) {
    if (const auto* name = node.as_string()) folders.push_back(name->get());
  };
  try {
    const toml::table document = toml::parse(text);
    for (const std::string_view key : kFolderKeys) {
      const toml::node* node = document.at_path(key).node();
      if (node != nullptr && node->is_array()) {
        for (const toml::node& each : *node->as_array()) add(each);
      }
      if (node != nullptr) add(*node);
    }
  } catch (const toml::parse_error&) {
    return {};
  }
  return folders;
}

}  // namespace tsensor
