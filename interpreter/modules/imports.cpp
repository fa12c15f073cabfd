#include <algorithm>
#include <filesystem>

#include "interpreter/modules/modules.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/execution.hpp"

namespace tsensor {
namespace {

namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
  std::error_code error;
  return fs::is_regular_file(path, error);
}

bool is_folder(const fs::path& path) {
  std::error_code error;
  return fs::is_directory(path, error);
}

/// What the module at `path` is known by.
std::string key_of(const fs::path& path) {
  std::error_code error;
  return (fs::absolute(path, error) / "").lexically_normal().string();
}

/// The module at `stem`, which is a package's folder or a file without its extension; or null.
Ref<Module> source_module(Interpreter& in, const fs::path& stem, const std::string& name) {
  const auto [entry, is_new] = in.loaded.modules.try_emplace(key_of(stem));
  if (!is_new) return entry->second;
  const std::string candidates[] = {(stem / "__init__.py").string(), stem.string() + ".py",
                                    stem.string() + ".tx"};
  const std::string* file = std::find_if(std::begin(candidates), std::end(candidates), is_file);
  if (file == std::end(candidates) && !is_folder(stem)) return nullptr;
  const Heap::OutsideBranches outside(in.heap);
  const Ref<Module> module = make<Module>(name);
  if (file != std::end(candidates)) module->file = *file;
  if (file == std::end(candidates) || file == std::begin(candidates))
    module->folder = stem.string();
  return entry->second = module;
}

Value child_of(Interpreter& in, const Value& parent, std::string_view name) {
  auto* package = parent.as<Module>();
  if (package == nullptr) return Value::unknown();
  const std::string dotted = fmt::format("{}.{}", package->name, name);
  Ref<Module> child;
  if (package->is_model)
    child = in.activation->is_model ? model_module(in, dotted) : exported_module(in, dotted);
  if (!package->folder.empty()) child = source_module(in, fs::path(package->folder) / name, dotted);
  if (child) return child;
  const Value member = package->is_model ? module_attribute(in, *package, Name(name)) : Value();
  return member.is_bound() ? member : Value::unknown();
}

Value top_module(Interpreter& in, const std::string& name) {
  if (const Ref<Module> model =
          in.activation->is_model ? model_module(in, name) : exported_module(in, name))
    return model;
  // A folder without `__init__.py` is a package only if no root has a real one.
  Ref<Module> bare_folder;
  for (const std::string& root : in.loaded.import_roots) {
    const Ref<Module> module = source_module(in, fs::path(root) / name, name);
    if (module && !module->file.empty()) return module;
    if (!bare_folder) bare_folder = module;
  }
  return bare_folder ? Value(bare_folder) : Value::unknown();
}

Value package_above(Interpreter& in, const Module& importer, std::int64_t dots) {
  if (importer.is_model) {
    std::string_view name = importer.name;
    while (--dots > 0) name = name.substr(0, name.rfind('.'));
    return model_module(in, name);
  }
  fs::path folder = fs::path(importer.file).parent_path();
  while (--dots > 0) folder = (folder / "..").lexically_normal();
  if (!folder.has_filename()) folder = folder.parent_path();
  const Ref<Module> package =
      source_module(in, folder.empty() ? "." : folder, folder.filename().string());
  return package ? Value(package) : Value::unknown();
}

Value find_module(Interpreter& in, const Module& importer, std::string_view dotted,
                  std::int64_t dots) {
  Value module = dots > 0 ? package_above(in, importer, dots) : Value();
  while (!dotted.empty()) {
    const std::string_view part = dotted.substr(0, dotted.find('.'));
    module = module.is_bound() ? child_of(in, module, part) : top_module(in, std::string(part));
    dotted.remove_prefix(std::min(part.size() + 1, dotted.size()));
  }
  return module;
}

void load(Interpreter& in, Module& module) {
  if (module.is_loaded) return;
  module.is_loaded = true;
  if (module.file.empty()) return;
  SharedSource file = in.options.load && in.call_depth < budget::kCallDepth
                          ? in.options.load(module.file)
                          : nullptr;
  const AtStartUp start_up(in);
  module.attributes.is_open = file == nullptr;
  if (file == nullptr) return;
  const Scoped muted(in.muted, in.muted + 1);
  module.source = &adopt(in, std::move(file));
  module.set(TSENSOR_NAME("__name__"), Value::string(module.name));
  run_module(in, module, *module.source);
}

Value submodule(Interpreter& in, Module& package, Name name) {
  const Value child =
      package.folder.empty() ? Value::unknown() : child_of(in, &package, name.text());
  return child.is_unknown() ? Value() : child;
}

/// Whether `from module import *` gives `name`.
Truth exports(Interpreter& in, Module& module, Name name) {
  if (!module.is_model) load(in, module);
  const Value* listed = module.is_model ? nullptr : module.attributes.find(TSENSOR_NAME("__all__"));
  if (listed == nullptr) return truth_of(!name.text().starts_with('_'));
  const Ref<List> names = collect(
      in,
      listed->as<Tuple>() != nullptr || listed->as<List>() != nullptr ? *listed : Value::unknown());
  for (const Value& item : names->items)
    if (item.as<Str>() != nullptr && name == item.as<Str>()->text) return Truth::Yes;
  return names->is_open() ? Truth::Unknown : Truth::No;
}

void import_all(Interpreter& in, Module& importer, const Value& source) {
  importer.star_imports.push_back(source);
  auto* module = source.as<Module>();
  importer.attributes.is_open =
      importer.attributes.is_open || module == nullptr || module->is_model;
  if (module == nullptr || importer.is_model) return;
  // A name that is bound already is replaced, which a later search would not see.
  const std::vector<Namespace::Entry> entries = importer.attributes.entries();
  for (const Namespace::Entry& entry : entries) {
    const bool is_definition =
        entry.value.as<Function>() != nullptr || entry.value.as<Class>() != nullptr;
    if (!is_definition || exports(in, *module, entry.name) == Truth::No) continue;
    if (Value newer = module_attribute(in, *module, entry.name); newer.is_bound())
      importer.set(entry.name, std::move(newer));
  }
}

}  // namespace

void execute_import(Activation& act, const Node& statement) {
  Interpreter& in = act.in;
  Module& importer = *act.frame->module;
  const bool is_plain = statement.kind == NodeKind::Import;
  const std::int64_t dots = is_plain ? 0 : statement.integer;
  if (const auto library = dots == 0 ? library_of_module(statement.text) : std::nullopt)
    importer.imported_libraries |= 1U << static_cast<unsigned>(*library);
  const bool binds_package = is_plain && statement.integer == 0;
  Value module = find_module(
      in, importer,
      binds_package ? statement.text.substr(0, statement.text.find('.')) : statement.text, dots);
  const auto* found = module.as<Module>();
  // What is not modelled may not be installed either.
  if (found == nullptr || !found->is_model) in.note_uncertainty();
  if (module.is_unknown())
    note_unmodelled(in, fmt::format("the module {}{}", std::string(dots, '.'), statement.text));
  if (statement.kind == NodeKind::ImportAll) return import_all(in, importer, module);
  if (!is_plain) {
    module = make<LazyImport>(module, statement.name);
    if (act.is_model || found == nullptr) module = force(in, module);
  }
  store_variable(act, statement[0], std::move(module));
}

Value force(Interpreter& in, const Value& value) {
  const Ref<LazyImport> lazy = value.as<LazyImport>();
  if (!lazy) return value;
  if (lazy->resolved.is_bound()) return lazy->resolved;
  auto* module = lazy->module.as<Module>();
  if (module == nullptr) return Value::unknown();
  // `from . import child` in a package finds its own name first.
  const bool is_circular = lazy->is_resolving;
  const Scoped resolving(lazy->is_resolving, true);
  Value member = is_circular ? submodule(in, *module, lazy->member)
                             : module_attribute(in, *module, lazy->member);
  if (member.is_bound()) return lazy->resolved = member;
  note_unmodelled(in, fmt::format("{}.{}", module->name, lazy->member.text()));
  return Value::unknown();
}

Value star_imported(Interpreter& in, Module& module, Name name) {
  if (module.star_imports.empty() || module.is_searching) return {};
  const Scoped searching(module.is_searching, true);
  const Values sources = module.star_imports;
  for (auto source = sources.rbegin(); source != sources.rend(); ++source) {
    auto* other = source->as<Module>();
    if (other == nullptr || exports(in, *other, name) == Truth::No) continue;
    if (Value found = module_attribute(in, *other, name); found.is_bound()) return found;
  }
  return {};
}

Value module_attribute(Interpreter& in, Module& module, Name name) {
  if (module.is_model)
    return in.activation != nullptr && in.activation->is_model
               ? model_attribute(in, module, name)
               : exported_attribute(in, module, name);
  load(in, module);
  if (const Value* own = module.attributes.find(name)) return force(in, Value(*own));
  Value child = submodule(in, module, name);
  if (!child.is_bound()) return star_imported(in, module, name);
  // After `from .net import *`, a `net` that the submodule exports hides the submodule.
  const bool is_starred = std::ranges::any_of(
      module.star_imports, [&child](const Value& source) { return source.identical(child); });
  if (!is_starred || exports(in, *child.as<Module>(), name) == Truth::No) return child;
  const Value* namesake = child.as<Module>()->attributes.find(name);
  return namesake != nullptr ? force(in, Value(*namesake)) : child;
}

void place_main_module(Interpreter& in, const std::string& path) {
  const fs::path file(path);
  const fs::path folder = file.has_parent_path() ? file.parent_path() : ".";
  Module& main = *in.loaded.main;
  main.file = (folder / file.filename()).string();
  main.is_loaded = true;
  if (file.filename() == "__init__.py") main.folder = folder.string();
  in.loaded.modules[key_of(main.folder.empty() ? folder / file.stem() : folder)] = in.loaded.main;

  // Python starts from the folder that holds the outermost package.
  fs::path root = folder;
  constexpr int kMaxLevels = 32;
  int levels = 0;
  for (; levels < kMaxLevels && is_file(root / "__init__.py"); ++levels)
    root = (root / "..").lexically_normal();
  in.loaded.import_roots.push_back(root.string());
  in.loaded.import_roots.insert(in.loaded.import_roots.end(), in.options.search_paths.begin(),
                                in.options.search_paths.end());
  for (fs::path project = root; levels < kMaxLevels;
       ++levels, project = (project / "..").lexically_normal()) {
    if (is_file(project / "pyproject.toml") || is_file(project / "setup.py") ||
        is_folder(project / ".git")) {
      in.loaded.import_roots.insert(in.loaded.import_roots.end(),
                                    {project.string(), (project / "src").string()});
      break;
    }
    if (key_of(project) == key_of(project / "..")) break;
  }
  if (root != folder) in.loaded.import_roots.push_back(folder.string());
}

const SourceFile& adopt(Interpreter& in, SharedSource file) {
  if (const auto& edit = in.options.replacement; edit && edit->path == file->path()) {
    std::string text = file->text();
    text.replace(edit->span.begin, edit->span.end - edit->span.begin, edit->text);
    file = std::make_shared<const SourceFile>(file->path(), std::move(text), Novelty::Edit);
  }
  return *in.sources.emplace_back(std::move(file));
}

}  // namespace tsensor
