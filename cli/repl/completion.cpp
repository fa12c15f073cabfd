#include "cli/repl/completion.hpp"

#include <cctype>

#include "cli/catalogue.hpp"
#include "cli/project/files.hpp"
#include "cli/strings.hpp"
#include "interpreter/libraries/model_index.hpp"
#include "interpreter/values/functions.hpp"
#include "interpreter/values/tensor_object.hpp"
#include "runtime/dialect.hpp"

namespace tsensor {
namespace {

constexpr std::string_view kPythonWords =
    "False None True assert break class continue elif else enumerate except finally from import "
    "isinstance lambda print range return while with yield";

bool is_name_letter(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return std::isalnum(byte) != 0 || letter == '_' || byte >= 0x80;
}

void add_module(std::set<std::string>& names, std::string_view module) {
  for (std::string& name : public_names(module)) names.insert(std::move(name));
}

void add_attributes(std::set<std::string>& names, const AttributeHolder& holder) {
  for (const Namespace::Entry& entry : holder.attributes.entries()) {
    if (entry.value.is_bound()) names.emplace(entry.name.text());
  }
}

void add_class(std::set<std::string>& names, const Class& type) {
  add_attributes(names, type);
  for (const Ref<Class>& ancestor : type.ancestors) add_attributes(names, *ancestor);
}

}  // namespace

std::string_view trailing_name(std::string_view line) {
  std::size_t start = line.size();
  while (start > 0 && is_name_letter(line[start - 1])) --start;
  return line.substr(start);
}

std::string_view trailing_expression(std::string_view text) {
  std::size_t start = text.size();
  for (int depth = 0; start > 0; --start) {
    const char letter = text[start - 1];
    if (letter == ')' || letter == ']') {
      ++depth;
    } else if (depth > 0) {
      depth -= letter == '(' || letter == '[' ? 1 : 0;
    } else if (letter != '.' && !is_name_letter(letter)) {
      break;
    }
  }
  return text.substr(start);
}

std::set<std::string> global_names(const Evaluator& evaluator) {
  std::set<std::string> names;
  for (const auto& [name, value] : evaluator.globals()) names.emplace(name.text());
  for (const std::string_view name : ModelIndex::of("prelude")->names()) names.emplace(name);
  for (const std::string_view word : split(kPythonWords, ' ')) names.emplace(word);
  add_module(names, "numpy");
  return names;
}

std::set<std::string> file_names(std::string_view path) {
  const std::string_view stem = path.substr(path.rfind('/') + 1);
  const std::string folder = absolute_path(path.substr(0, path.size() - stem.size()));
  std::set<std::string> names;
  try {
    for (const FolderEntry& entry : list_folder(folder)) {
      const bool is_wanted = entry.is_folder || is_source_name(entry.name);
      const bool is_hidden = stem.empty() && entry.name.starts_with('.');
      if (!is_wanted || is_hidden || !entry.name.starts_with(stem)) continue;
      names.insert(entry.name.substr(stem.size() - trailing_name(stem).size()) +
                   (entry.is_folder ? "/" : ""));
    }
  } catch (const ReadError&) {
    // What cannot be listed has no completions.
  }
  return names;
}

std::set<std::string> attribute_names(const Value& value) {
  std::set<std::string> names;
  if (const Tensor* tensor = tensor_of(value)) {
    const Dialect& dialect = dialect_of(tensor->library);
    names = {"shape", "ndim", "dtype"};
    add_module(names, dialect.method_module);
    if (dialect.functions_are_methods) add_module(names, dialect.array_module);
  } else if (const auto* module = value.as<Module>()) {
    if (!module->is_model) add_attributes(names, *module);
    add_module(names, module->name);
    for (std::string& name : submodule_names(module->name)) names.insert(std::move(name));
  } else if (const auto* instance = value.as<Instance>()) {
    add_attributes(names, *instance);
    add_class(names, *instance->type);
  } else if (const auto* type = value.as<Class>()) {
    add_class(names, *type);
  }
  return names;
}

}  // namespace tsensor
