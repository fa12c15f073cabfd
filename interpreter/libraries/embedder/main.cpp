// A step of the build: tsensor_embed_models OUTPUT FILE...
// Parses the model files, and writes them into OUTPUT as the tables of model_tables.hpp.

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <map>
#include <set>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "interpreter/libraries/embedder/statements.hpp"
#include "interpreter/syntax/source_file.hpp"
#include "interpreter/syntax/targets.hpp"

namespace tsensor::embedder {
namespace {

constexpr std::string_view kStdlibFolder = "stdlib/";
constexpr std::string_view kOverlayFolder = "overlays/";

struct Definition {
  std::string path;
  std::string text;
};

struct Module {
  std::string inherited;
  bool is_stdlib = false;
  bool has_file = false;
  std::vector<Definition> definitions;
  std::map<std::string, std::size_t> bindings;
  std::set<std::string> exports;
};

using Modules = std::map<std::string, Module>;

std::string module_of(std::string_view path) {
  const std::string_view stem = path.substr(0, path.rfind('.'));
  // A module of the standard library is a file, or a folder of them.
  if (path.starts_with(kStdlibFolder)) {
    const std::string_view below = stem.substr(kStdlibFolder.size());
    return std::string(below.substr(0, below.find('/')));
  }
  if (path.starts_with(kOverlayFolder))
    return fmt::format("_overlays.{}", stem.substr(kOverlayFolder.size()));
  std::string module(stem.substr(0, stem.rfind('/')));
  std::ranges::replace(module, '/', '.');
  return module;
}

void check_syntax(const SourceFile& source, std::string_view file, std::string_view statement) {
  if (source.problems().empty()) return;
  const SyntaxProblem problem = source.problems().front();
  const auto line = 1 + std::count(file.data(), statement.data() + problem.span.begin, '\n');
  throw std::runtime_error(fmt::format("{}:{}: {}", source.path(), line, problem.message));
}

bool is_import(const Node& body) {
  return body[0].kind == NodeKind::Import || body[0].kind == NodeKind::ImportFrom;
}

bool is_helper(std::string_view name) {
  return name == "__inherits__" || name == "__exports__" ||
         (name.starts_with('_') && !name.ends_with("__"));
}

void add_file(const std::string& path, Modules& modules) {
  std::ifstream stream(path);
  if (!stream) throw std::runtime_error(path + " cannot be read");
  std::string text(std::istreambuf_iterator<char>(stream), {});
  std::erase(text, '\r');

  const std::string name = module_of(path);
  Module& module = modules[name];
  module.has_file = true;
  module.is_stdlib = path.starts_with(kStdlibFolder) || path.starts_with(kOverlayFolder);
  for (auto dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1))
    modules[name.substr(0, dot)].is_stdlib = module.is_stdlib;

  std::vector<std::string> imported;
  bool only_imports = true;
  for (const std::string_view statement : statements_of(text)) {
    const SourceFile source(path, std::string(statement));
    check_syntax(source, text, statement);
    const Node& body = *source.top().body;
    for (const Node* variable : bound_variables(body)) {
      const std::string bound(variable->name.text());
      if (bound == "__inherits__") module.inherited = body[0][0].text;
      if (bound == "__exports__")
        for (const Node* listed : body[0][0].children) module.exports.emplace(listed->text);
      module.bindings[bound] = module.definitions.size();
      only_imports = only_imports && is_import(body);
      if (is_helper(bound)) continue;
      if (is_import(body)) {
        imported.push_back(bound);
      } else {
        module.exports.insert(bound);
      }
    }
    module.definitions.push_back({path, std::string(statement)});
  }
  if (only_imports) module.exports.insert(imported.begin(), imported.end());
}

/// The contents of `kBytes`.
class Bytes {
 public:
  /// The initialiser of a Text.
  std::string add(const std::string& text) {
    const auto [entry, is_new] = offsets_.try_emplace(text, bytes_.size());
    if (is_new) bytes_ += text;
    return fmt::format("{{{}, {}}}", entry->second, text.size());
  }

  std::string literal() const {
    std::string text = "\"";
    for (const unsigned char c : bytes_) {
      if (c == '\n') {
        text += "\\n\"\n\"";
      } else if (c < ' ' || c > '~' || c == '"' || c == '\\' || c == '?') {
        fmt::format_to(std::back_inserter(text), "\\{:03o}", c);
      } else {
        text += static_cast<char>(c);
      }
    }
    return text + '"';
  }

 private:
  std::string bytes_;
  std::map<std::string, std::size_t> offsets_;
};

std::string tables_of(const Modules& modules) {
  Bytes bytes;
  std::string module_rows;
  std::string definition_rows;
  std::string binding_rows;
  std::size_t definitions = 0;
  std::size_t bindings = 0;
  // Names come first, so that a search reads few pages.
  for (const auto& [name, module] : modules) {
    const std::string inherited = bytes.add(module.inherited);
    module_rows +=
        fmt::format("{{{}, {}, {}, {}, {{kDefinitions + {}, {}}}, {{kBindings + {}, {}}}}},\n",
                    bytes.add(name), inherited, module.is_stdlib, module.has_file, definitions,
                    module.definitions.size(), bindings, module.bindings.size());
    for (const auto& [bound, definition] : module.bindings)
      binding_rows += fmt::format("{{{}, {}, {}}},\n", bytes.add(bound), definition,
                                  module.exports.contains(bound));
    definitions += module.definitions.size();
    bindings += module.bindings.size();
  }
  for (const auto& [name, module] : modules) {
    for (const Definition& definition : module.definitions) {
      const std::string path = bytes.add(definition.path);
      const std::string text = bytes.add(definition.text);
      const std::string tree = bytes.add(SourceFile(definition.path, definition.text).pack());
      definition_rows += fmt::format("{{{}, {}, {}}},\n", path, text, tree);
    }
  }
  return fmt::format(R"(#include "interpreter/libraries/model_tables.hpp"

namespace tsensor::model_tables {{
constexpr Definition kDefinitions[] = {{
{}}};
constexpr Binding kBindings[] = {{
{}}};
constexpr Module kModules[] = {{
{}}};
const char kBytes[] = {};
std::span<const Module> modules() {{ return kModules; }}
}}
)",
                     definition_rows, binding_rows, module_rows, bytes.literal());
}

void embed(std::span<char*> arguments) {
  if (arguments.size() < 2) throw std::runtime_error("usage: tsensor_embed_models OUTPUT FILE...");
  Modules modules;
  for (const char* path : arguments.subspan(1)) add_file(path, modules);
  const std::string tables = tables_of(modules);
  if (!(std::ofstream(arguments[0]) << tables << std::flush))
    throw std::runtime_error(fmt::format("{} cannot be written", arguments[0]));
}

}  // namespace
}  // namespace tsensor::embedder

int main(int argc, char** argv) {
  try {
    tsensor::embedder::embed({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
  }
}
