#include "cli/catalogue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "cli/model_browser.hpp"
#include "cli/strings.hpp"
#include "cli/usage_error.hpp"
#include "interpreter/libraries/model_index.hpp"
#include "runtime/dialect.hpp"

namespace tsensor {
namespace {

constexpr std::size_t kLineWidth = 100;
constexpr std::string_view kShapeOnlyLegend = "\n† Gives shapes but no values.\n";

using Renaming = std::pair<std::string_view, std::string_view>;

constexpr auto kCustomaryNames =
    std::to_array<Renaming>({{"np", "numpy"},
                             {"jnp", "jax.numpy"},
                             {"tf", "tensorflow"},
                             {"nn", "torch.nn"},
                             {"mb", "coremltools.converters.mil.Builder"},
                             {"F", "torch.nn.functional"}});
constexpr auto kTypeNames = std::to_array<Renaming>({{"jax.numpy._methods", "jax.Array"},
                                                     {"numpy._methods", "numpy.ndarray"},
                                                     {"._methods", ".Tensor"},
                                                     {"._dtype", ".dtype"}});

std::string shown_name(std::string module) {
  for (const auto& [folder, type] : kTypeNames) module = replaced(module, folder, type);
  return module;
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

std::string wrapped_names(const std::vector<ModelledName>& entries, std::string_view quote) {
  std::string out;
  std::size_t width = 0;
  for (const ModelledName& entry : entries) {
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

std::string describe_entry(const std::string& name, const ModelledName& entry, Palette palette) {
  std::string out = palette.paint(Ink::Bold, name) + entry.parameters + "\n";
  for (const std::string_view line : split(entry.doc, '\n')) {
    if (!trimmed(line).empty()) out += fmt::format("    {}\n", trimmed(line));
  }
  return out + (entry.is_shape_only ? "    Gives shapes but no values.\n" : "");
}

std::string listing(const std::vector<ModelledName>& entries) {
  const bool has_mark = std::ranges::any_of(entries, &ModelledName::is_shape_only);
  return wrapped_names(entries, "") + std::string(has_mark ? kShapeOnlyLegend : "");
}

/// As `ModelBrowser::find`, but a tensor's methods include the functions that serve as such.
std::optional<ModelledName> find_member(ModelBrowser& models, const std::string& module,
                                        const std::string& name, bool is_qualified) {
  const Dialect& torch = dialect_of(Library::Torch);
  std::optional<ModelledName> found = models.find(module, name);
  if (found || !is_qualified || module != torch.method_module) return found;
  found = models.find(torch.array_module, name);
  if (found) found->doc += "\nThe tensor is the first argument.";
  return found;
}

/// Everything whose dotted name ends in `wanted`, or only what is called exactly that.
std::string describe_members(ModelBrowser& models, const std::string& wanted, Palette palette) {
  const std::string last = wanted.substr(wanted.rfind('.') + 1);
  std::string out;
  for (const std::string& module : library_modules()) {
    const std::string full = shown_name(module) + "." + last;
    if (!("." + full).ends_with("." + wanted)) continue;
    const std::optional<ModelledName> found = find_member(models, module, last, wanted != last);
    if (!found) continue;
    const std::string text = describe_entry(full, *found, palette);
    if (full == wanted) {
      const std::vector<ModelledName> methods = models.methods_of(module, last, false);
      return text + (methods.empty() ? "" : "\nIts own methods:\n" + listing(methods));
    }
    out += text;
  }
  return out;
}

std::string method_page(ModelBrowser& models, const std::string& wanted, Palette palette) {
  std::vector<std::string_view> parts = split(wanted, '.');
  if (parts.size() < 3) return "";
  const std::string_view method = parts.back();
  const std::string_view type = parts[parts.size() - 2];
  const std::string module = wanted.substr(0, wanted.size() - method.size() - type.size() - 2);
  for (const ModelledName& found : models.methods_of(module, type, true)) {
    if (found.name == method) return describe_entry(wanted, found, palette);
  }
  return "";
}

UsageError not_modelled(ModelBrowser& models, const std::string& wanted) {
  std::vector<std::string> names;
  for (const std::string& module : library_modules()) {
    const std::string prefix = wanted.find('.') == wanted.npos ? "" : shown_name(module) + ".";
    for (const ModelledName& each : models.names_in(module)) names.push_back(prefix + each.name);
  }
  const std::vector<std::string_view> candidates(names.begin(), names.end());
  return UsageError(unknown_word("op", wanted, candidates) +
                    " (a call that is not modelled gives an unknown value)");
}

}  // namespace

std::vector<std::string> public_names(std::string_view module) {
  std::vector<std::string> names;
  for (ModelledName& each : ModelBrowser().names_in(module)) names.push_back(std::move(each.name));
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
  ModelBrowser models;
  std::string out;
  for (const std::string& module : library_modules()) {
    const std::size_t count = models.names_in(module).size();
    if (count != 0) out += fmt::format("{:<44}{:>5}\n", shown_name(module), count);
  }
  return out +
         "\n`tsensor ops MODULE` lists a module's names, and `tsensor ops NAME` describes one.\n";
}

std::string describe_op(std::string_view name, Palette palette) {
  const std::string wanted = expanded(name);
  ModelBrowser models;
  for (const std::string& module : library_modules()) {
    if (shown_name(module) == wanted) return listing(models.names_in(module));
  }
  std::string out = describe_members(models, wanted, palette);
  if (out.empty()) out = method_page(models, wanted, palette);
  if (out.empty()) throw not_modelled(models, wanted);
  return out;
}

std::string ops_page() {
  std::string out = R"(# What is modelled

This page is the output of `tsensor generate ops`. `tsensor ops NAME` shows a signature, and the
methods of a class.

A name that is not listed gives an unknown value, and never an error. A name marked † gives shapes but
no values. PyTorch's functions are also methods of its tensors, and have in-place forms. `prelude`
has the names that a `.tx` script needs no import for, besides NumPy's.
)";
  ModelBrowser models;
  for (const std::string& module : library_modules()) {
    const std::vector<ModelledName> entries = models.names_in(module);
    if (entries.empty()) continue;
    out += fmt::format("\n## {}\n\n{}", shown_name(module), wrapped_names(entries, "`"));
  }
  std::vector<ModelledName> standard;
  for (const std::string& module : ModelIndex::modules()) {
    if (ModelIndex::of(module)->is_stdlib() && !module.starts_with('_'))
      standard.push_back({module});
  }
  return out + "\n## Python's standard library\n\nParts of " + wrapped_names(standard, "`");
}

}  // namespace tsensor
