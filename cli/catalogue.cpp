#include "cli/catalogue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "analyzer/cause.hpp"
#include "cli/strings.hpp"
#include "cli/usage_error.hpp"
#include "interpreter/libraries/model_index.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kLineWidth = 100;
constexpr int kLongestAliasChain = 4;

using Renaming = std::pair<std::string_view, std::string_view>;

constexpr auto kCustomaryNames = std::to_array<Renaming>({{"np", "numpy"},
                                                          {"jnp", "jax.numpy"},
                                                          {"tf", "tensorflow"},
                                                          {"nn", "torch.nn"},
                                                          {"F", "torch.nn.functional"}});
constexpr auto kTypeNames = std::to_array<Renaming>({{"jax.numpy._methods", "jax.Array"},
                                                     {"numpy._methods", "numpy.ndarray"},
                                                     {"._methods", ".Tensor"},
                                                     {"._dtype", ".dtype"}});

struct Entry {
  std::string name;
  /// `(x, axis=0)`; empty for a constant or where it is not spelled out.
  std::string parameters;
  std::string doc;
  bool is_shape_only = false;
};

std::string shown_name(std::string module) {
  for (const auto& [folder, type] : kTypeNames) module = replaced(module, folder, type);
  return module;
}

std::string parameters_of(const Code& code) {
  if (code.kind == Code::Kind::Class) {
    for (const Node* member : code.body->children) {
      if (member->code != nullptr && member->code->name == "__init__") {
        return replaced(replaced(parameters_of(*member->code), "(self, ", "("), "(self)", "()");
      }
    }
    return "";
  }
  std::vector<std::string> parts;
  bool is_past_star = false;
  for (const Parameter& parameter : code.parameters) {
    using enum Parameter::Kind;
    if (parameter.kind == KeywordOnly && !is_past_star) parts.emplace_back("*");
    is_past_star = is_past_star || parameter.kind == KeywordOnly || parameter.kind == Rest;
    parts.emplace_back(parameter.kind == Rest ? "*" : parameter.kind == RestKeywords ? "**" : "");
    parts.back() += parameter.name.text();
    if (parameter.default_value != nullptr) {
      parts.back() += "=" + compact_source(code.file->text_of(parameter.default_value->span));
    }
  }
  return "(" + joined(parts, ", ") + ")";
}

/// Follows aliases to the definition. Empty for a name that is not one of the library's.
std::optional<Entry> look_up(std::string_view module, std::string_view name, int hops = 0) {
  const ModelIndex* index = ModelIndex::of(module);
  const ModelDefinition* definition = index != nullptr ? index->find(name) : nullptr;
  if (definition == nullptr || hops > kLongestAliasChain) return std::nullopt;
  const SourceFile& source = definition->source();
  for (const Node* statement : source.top().body->children) {
    if (statement->kind == NodeKind::Import) return std::nullopt;
    if (statement->kind == NodeKind::ImportFrom) {
      if ((*statement)[0].name != name) continue;
      const ModelIndex* origin = ModelIndex::of(statement->text);
      if (origin == nullptr || (origin->is_stdlib() && !index->is_stdlib())) return std::nullopt;
      return look_up(statement->text, statement->name.text(), hops + 1);
    }
    if (statement->code != nullptr) {
      return Entry{.parameters = parameters_of(*statement->code),
                   .doc = std::string(trimmed(statement->code->docstring)),
                   .is_shape_only = definition->text().find("@shape_only") != std::string::npos};
    }
    if (statement->kind != NodeKind::Assign) continue;
    const std::string_view value = source.text_of((*statement)[0].span);
    if (value == "unmodelled") return std::nullopt;
    const std::size_t dot = value.rfind('.');
    return look_up(dot == value.npos ? module : value.substr(0, dot), value.substr(dot + 1),
                   hops + 1)
        .value_or(Entry());
  }
  return Entry();
}

std::vector<Entry> entries_of(std::string_view module) {
  std::vector<Entry> entries;
  const ModelIndex* index = ModelIndex::of(module);
  if (index == nullptr) return entries;
  for (const std::string_view name : index->names()) {
    std::optional<Entry> entry = name.starts_with('_') ? std::nullopt : look_up(module, name);
    if (!entry) continue;
    entry->name = name;
    entries.push_back(std::move(*entry));
  }
  return entries;
}

/// The tensor libraries' modules, in the order of the names that they are shown by.
std::vector<std::string> library_modules() {
  std::vector<std::string> modules = ModelIndex::modules();
  std::erase_if(modules, [](const std::string& module) {
    const std::string shown = "." + shown_name(module);
    return ModelIndex::of(module)->is_stdlib() || shown.find("._") != std::string::npos;
  });
  std::ranges::sort(modules, {}, shown_name);
  return modules;
}

std::string wrapped_names(const std::vector<Entry>& entries, std::string_view quote) {
  std::string out;
  std::size_t width = 0;
  for (const Entry& entry : entries) {
    const std::string word =
        fmt::format("{0}{1}{0}{2}", quote, entry.name, entry.is_shape_only ? "†" : "");
    if (width != 0) out += width + word.size() >= kLineWidth ? '\n' : ' ';
    width = (out.ends_with('\n') ? 0 : width) + word.size() + 1;
    out += word;
  }
  return out + "\n";
}

std::string expanded(std::string_view name) {
  const std::string_view head = name.substr(0, name.find('.'));
  const auto* const found = std::ranges::find(kCustomaryNames, head, &Renaming::first);
  return fmt::format("{}{}", found != kCustomaryNames.end() ? found->second : head,
                     name.substr(head.size()));
}

std::string describe_entry(const std::string& name, const Entry& entry, Palette palette) {
  std::string out = palette.paint(Ink::Bold, name) + entry.parameters + "\n";
  for (const std::string_view line : split(entry.doc, '\n')) {
    if (!trimmed(line).empty()) out += fmt::format("    {}\n", trimmed(line));
  }
  return out + (entry.is_shape_only ? "    Gives shapes but no values.\n" : "");
}

UsageError not_modelled(const std::string& wanted, std::string_view last) {
  std::vector<std::string> names;
  for (const std::string& module : library_modules()) {
    const std::string prefix = wanted == last ? "" : shown_name(module) + ".";
    for (const std::string& name : public_names(module)) names.push_back(prefix + name);
  }
  const std::vector<std::string_view> candidates(names.begin(), names.end());
  return UsageError(unknown_word("op", wanted, candidates) +
                    " (a call that is not modelled gives an unknown value)");
}

}  // namespace

std::vector<std::string> public_names(std::string_view module) {
  std::vector<std::string> names;
  for (Entry& entry : entries_of(module)) names.push_back(std::move(entry.name));
  return names;
}

std::vector<std::string> submodule_names(std::string_view module) {
  std::set<std::string> names;
  for (const std::string& other : ModelIndex::modules()) {
    if (!other.starts_with(std::string(module) + ".")) continue;
    const std::string below = other.substr(module.size() + 1);
    if (!below.starts_with('_')) names.insert(below.substr(0, below.find('.')));
  }
  return {names.begin(), names.end()};
}

std::string describe_modules() {
  std::string out;
  for (const std::string& module : library_modules()) {
    const std::size_t count = entries_of(module).size();
    if (count != 0) out += fmt::format("{:<44}{:>5}\n", shown_name(module), count);
  }
  return out +
         "\n`tsensor ops MODULE` lists a module's names, and `tsensor ops NAME` describes one.\n";
}

std::string describe_op(std::string_view name, Palette palette) {
  const std::string wanted = expanded(name);
  const std::string last = wanted.substr(wanted.rfind('.') + 1);
  std::string out;
  for (const std::string& module : library_modules()) {
    if (shown_name(module) == wanted) {
      const std::string names = wrapped_names(entries_of(module), "");
      return names +
             (names.find("†") != std::string::npos ? "\n† Gives shapes but no values.\n" : "");
    }
    const std::string full = shown_name(module) + "." + last;
    if (last.starts_with('_') || !("." + full).ends_with("." + wanted)) continue;
    if (const auto entry = look_up(module, last)) out += describe_entry(full, *entry, palette);
  }
  if (out.empty()) throw not_modelled(wanted, last);
  return out;
}

std::string ops_page() {
  std::string out = R"(# What is modelled

This page is the output of `tsensor generate ops`. `tsensor ops NAME` shows a signature.

A name that is not listed gives an unknown value, and never an error. A name marked † gives shapes but
no values. PyTorch's functions are also methods of its tensors, and have in-place forms.
)";
  for (const std::string& module : library_modules()) {
    const std::vector<Entry> entries = entries_of(module);
    if (entries.empty()) continue;
    out += fmt::format("\n## {}\n\n{}", shown_name(module), wrapped_names(entries, "`"));
  }
  std::vector<Entry> standard;
  for (const std::string& module : ModelIndex::modules()) {
    if (ModelIndex::of(module)->is_stdlib() && !module.starts_with('_'))
      standard.push_back({module});
  }
  return out + "\n## Python's standard library\n\nParts of " + wrapped_names(standard, "`");
}

}  // namespace tsensor
