// The library models themselves. Ruff cannot check their names, since a folder is one namespace.
#include <doctest/doctest.h>
#include <fmt/core.h>

#include <map>
#include <ostream>
#include <set>

#include "analyzer/collector.hpp"
#include "analyzer/inspection/source_tree.hpp"
#include "cli/catalogue.hpp"
#include "cli/project/files.hpp"
#include "cli/strings.hpp"
#include "interpreter/libraries/model_index.hpp"
#include "interpreter/modules/modules.hpp"
#include "tests/support/locations.hpp"

namespace tsensor::testing {
namespace {

/// Finds the names that a model uses and that nothing defines.
class NameResolver {
 public:
  NameResolver() : evaluator_({}, collector_) {
    evaluator_.run(std::make_shared<SourceFile>("<models>", ""));
  }

  std::set<std::string> missing_from(const model_tables::Module& row) {
    const Ref<Module> module = model_module(evaluator_.interpreter(), row.name.view());
    std::set<std::string> missing;
    // An inherited definition runs with the names of the module that inherits it.
    for (const model_tables::Module& owner : model_tables::modules()) {
      if (&owner != &row && owner.name.view() != row.inherited.view()) continue;
      for (const model_tables::Binding& binding : owner.bindings) {
        const SourceFile& source = module->index->find(binding.name.view())->source();
        visit_nodes(*source.top().body, [&](const Node& node) {
          if (!resolves(node, *module))
            missing.insert(fmt::format("{}: {}", source.path(), source.text_of(node.span)));
        });
      }
    }
    return missing;
  }

 private:
  static bool is_global(const Node& node) {
    return node.kind == NodeKind::Variable && node.binding.slot == Binding::kGlobal;
  }

  /// The model that `op`, `xp.linalg` and the like stand for, or null.
  Module* module_named(const Node& node, Module& home) {
    Interpreter& in = evaluator_.interpreter();
    if (is_global(node)) return model_global(in, home, node.name).as<Module>();
    Module* owner = node.kind == NodeKind::Attribute ? module_named(node[0], home) : nullptr;
    return owner != nullptr ? model_attribute(in, *owner, node.name).as<Module>() : nullptr;
  }

  bool resolves(const Node& node, Module& home) {
    Interpreter& in = evaluator_.interpreter();
    if (is_global(node)) return model_global(in, home, node.name).is_bound();
    if (node.kind == NodeKind::Import) return model_module(in, node.text).get() != nullptr;
    if (node.kind == NodeKind::ImportFrom) {
      const Ref<Module> origin = model_module(in, node.text);
      return origin && model_attribute(in, *origin, node.name).is_bound();
    }
    Module* owner = node.kind == NodeKind::Attribute ? module_named(node[0], home) : nullptr;
    return owner == nullptr || model_attribute(in, *owner, node.name).is_bound();
  }

  Collector collector_{{}, false};
  Evaluator evaluator_;
};

using NameTable = std::map<std::string, std::set<std::string>, std::less<>>;

/// Each line of a table is a module and its names; `tests/differential/names.py` writes them.
NameTable real_names() {
  NameTable table;
  for (const std::string& path : project_files("tests/names", {".txt"})) {
    const std::string text = read_file(project_path(path));
    for (const std::string_view line : split(trimmed(text), '\n')) {
      const std::vector<std::string_view> words = split(line, ' ');
      table[std::string(words[0])] = {words.begin() + 1, words.end()};
    }
  }
  return table;
}

TEST_SUITE("models") {
  TEST_CASE("every name that a model uses is defined") {
    NameResolver resolver;
    for (const model_tables::Module& row : model_tables::modules()) {
      for (const std::string& use : resolver.missing_from(row))
        FAIL_CHECK(use, " is not defined in ", row.name.view());
    }
  }

  TEST_CASE("a model has no public name that its library lacks") {
    const NameTable table = real_names();
    REQUIRE(table.contains("numpy"));
    for (const auto& entry : table) {
      const std::string& module = entry.first;
      for (const auto& names : {public_names(module), submodule_names(module)}) {
        for (const std::string& name : names)
          CHECK_MESSAGE(entry.second.contains(name), module, ".", name, " does not exist");
      }
    }
  }
}

}  // namespace
}  // namespace tsensor::testing
