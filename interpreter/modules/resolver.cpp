#include "interpreter/modules/resolver.hpp"

#include <algorithm>
#include <utility>

#include "interpreter/libraries/model_index.hpp"
#include "interpreter/modules/installed.hpp"
#include "interpreter/modules/modules.hpp"
#include "interpreter/modules/standard_modules.hpp"
#include "interpreter/syntax/file_names.hpp"

namespace tsensor {
namespace {

using Offer = ModuleLocation::Kind;

/// How many of a project's folders are searched for a module that an unknown entry may offer.
constexpr std::size_t kMostRivalFolders = 300;

void add_once(std::vector<std::string>& folders, const std::string& folder) {
  if (std::ranges::find(folders, folder) == folders.end()) folders.push_back(folder);
}

bool names_main(const Node* node) {
  return node != nullptr && ((node->kind == NodeKind::Text && node->text == "__main__") ||
                             std::ranges::any_of(node->children, names_main));
}

/// Adds the top-level name of each import below `node`, and an empty one for a relative import.
void collect_imports(const Node* node, std::vector<std::string_view>& names) {
  if (node == nullptr) return;
  const bool is_from = node->kind == NodeKind::ImportFrom || node->kind == NodeKind::ImportAll;
  if (is_from || node->kind == NodeKind::Import)
    names.push_back(is_from && node->integer > 0 ? "" : node->text.substr(0, node->text.find('.')));
  if (node->kind < NodeKind::Block) return;
  if (node->code != nullptr) collect_imports(node->code->body, names);
  for (const Node* child : node->children) collect_imports(child, names);
}

bool defines_tensors(const std::string& package) {
  const std::optional<Library> library = library_of_module(package);
  return library && dialect_of(*library).array_module.starts_with(package);
}

ModuleLocation namespace_package(std::vector<std::string> portions) {
  return {portions.empty() ? Offer::Missing : Offer::Project, "", std::move(portions)};
}

}  // namespace

bool is_main_guard(const Node& statement) {
  return statement.kind == NodeKind::If && names_main(statement.children[0]);
}

bool has_main_guard(const SourceFile& file) {
  return std::ranges::any_of(file.top().body->children,
                             [](const Node* each) { return is_main_guard(*each); });
}

Resolver::Resolver(Interpreter& in)
    : in_(in),
      files_(program_files(in)),
      start_entry_(Value::string(files_.main_folder())),
      installed_entry_(Value::string("<installed>")) {
  const Node& body = *in.loaded.main_source->top().body;
  std::vector<std::string_view> imported;
  collect_imports(&body, imported);
  const bool imports_relatively = std::ranges::count(imported, "") > 0;
  is_script_ = !imports_relatively &&
               (in.options.is_running || !syntax::has_ending(files_.main_path(), ".py") ||
                has_main_guard(*in.loaded.main_source));
  is_member_ = imports_relatively || (!is_script_ && !files_.top_package().empty());

  declared_roots_ = in.options.project.roots;
  add_once(declared_roots_, files_.project());
  if (const std::string source = files_.project() + "/src";
      files_.kind_of(source) == FileSystem::Kind::Folder)
    add_once(declared_roots_, source);
  if (!files_.top_package().empty()) place_main(imports_relatively, imported);
  guess_roots();
}

void Resolver::place_main(bool imports_relatively, const std::vector<std::string_view>& imported) {
  const std::string root = folder_of(files_.top_package());
  const std::string top = last_name_of(files_.top_package());
  const bool means_sibling = !imports_relatively && find_in(files_.main_folder(), top).is_found();
  if (is_script_ && (std::ranges::count(imported, top) == 0 || means_sibling)) return;
  // A folder of examples may well be named after the library that they use.
  const bool is_declared = !in_.options.project.folder.empty() && !is_site_packages(root) &&
                           std::ranges::count(declared_roots_, root) > 0;
  // An installed package is that library, whose own files mean its source and not its model.
  const bool is_own_source = is_site_packages(root) && !defines_tensors(top);
  if (is_built_in_module(top) || (is_provided(top) && !is_declared && !is_own_source)) return;
  std::string name = files_.main_path().substr(files_.top_package().size() - top.size());
  name.erase(std::min(name.rfind('.'), name.size()));
  if (name.find('.') != std::string::npos) return;
  if (name.ends_with("/__init__")) name.erase(name.rfind('/'));
  std::ranges::replace(name, '/', '.');
  main_name_ = std::move(name);
  is_script_ = false;
}

void Resolver::guess_roots() {
  guessed_roots_ = declared_roots_;
  if (!files_.top_package().empty()) add_once(guessed_roots_, folder_of(files_.top_package()));
  if (is_script_) return;
  // The script that imports this file may stand in any folder above it.
  for (std::string folder = folder_of(files_.main_folder());
       folder != "/" && folder_holds(files_.project(), folder); folder = folder_of(folder))
    if (!files_.is_package(folder)) add_once(guessed_roots_, folder);
}

Values Resolver::initial_path() const {
  Values entries{start_entry_};
  Values installed{installed_entry_};
  for (const std::string& folder : in_.options.search_paths)
    (is_site_packages(folder) ? installed : entries).push_back(Value::string(folder));
  for (const std::string& folder : in_.options.installation.leading_folders)
    entries.push_back(Value::string(folder));
  entries.insert(entries.end(), installed.begin(), installed.end());
  return entries;
}

Values Resolver::current_path() const {
  const auto* list = unwrapped(model_member(in_, "sys", TSENSOR_NAME("path"))).as<List>();
  Values entries = list != nullptr ? list->items : Values{Value::unknown()};
  if (list != nullptr && list->is_open()) entries.push_back(list->rest);
  // Once track of the list is lost, what it started with is taken to be somewhere in it still.
  if (std::ranges::none_of(entries, [&](auto& each) { return each.identical(installed_entry_); }))
    for (Value& entry : initial_path()) entries.push_back(std::move(entry));
  return entries;
}

bool Resolver::is_provided(const std::string& name) const {
  return is_standard_module(name) || exported_module(in_, name);
}

ModuleLocation Resolver::source_at(std::string file, std::vector<std::string> folders) const {
  const bool is_own = !files_.top_package().empty() && folder_holds(files_.top_package(), file);
  const Offer kind = !is_own && is_installed_file(in_, file) ? Offer::Installed : Offer::Project;
  return {kind, std::move(file), std::move(folders)};
}

ModuleLocation Resolver::find_installed(const std::string& name) {
  const Installation& installation = in_.options.installation;
  for (const auto& [package, path] : installation.editables)
    if (package == name) return find_in(folder_of(path), last_name_of(path));
  std::vector<std::string> portions;
  for (const auto* folders : {&std::as_const(in_.options.search_paths), &installation.folders}) {
    for (const std::string& folder : *folders) {
      ModuleLocation found = find_in(folder, name, &portions);
      if (found.is_found()) return found;
    }
  }
  return namespace_package(std::move(portions));
}

ModuleLocation Resolver::package_at(const std::string& folder) {
  return files_.is_package(folder) ? source_at(folder + "/__init__.py", {folder})
                                   : namespace_package({folder});
}

ModuleLocation Resolver::find_in(const std::string& folder, const std::string& name,
                                 std::vector<std::string>* portions) {
  if (name.empty() || name.find_first_of(std::string_view("/\0", 2)) != std::string::npos)
    return {};
  const std::string stem = (folder == "/" ? "/" : folder + "/") + name;
  if (files_.is_package(stem)) return package_at(stem);
  for (const char* suffix : {".py", ".tx"})
    if (files_.kind_of(stem + suffix) == FileSystem::Kind::File)
      return source_at(stem + suffix, {});
  if (portions != nullptr && files_.kind_of(stem) == FileSystem::Kind::Folder)
    add_once(*portions, stem);
  return {};
}

ModuleLocation Resolver::find_in_one_of(const std::vector<std::string>& folders,
                                        const std::string& name,
                                        std::vector<std::string>& portions) {
  ModuleLocation found;
  for (const std::string& root : folders) {
    ModuleLocation offer = find_in(root, name, &portions);
    if (offer.is_found() && found.is_found()) return {Offer::Doubtful};
    if (offer.is_found()) found = std::move(offer);
  }
  return found;
}

ModuleLocation Resolver::find_at_start(const std::string& name,
                                       std::vector<std::string>& portions) {
  const std::string& folder = files_.main_folder();
  if (!is_provided(name)) {
    ModuleLocation own = find_in(folder, name, &portions);
    if (is_script_ || !own.is_found()) return own;
    const ModuleLocation other = find_in_one_of(guessed_roots_, name, portions);
    return !other.is_found() || other.file == own.file ? own : ModuleLocation{Offer::Doubtful};
  }
  const auto shadow_in = [&](const std::string& root) {
    ModuleLocation offer = find_in(root, name);
    const bool shadows =
        offer.kind == Offer::Project && offer.file != files_.main_path() &&
        (files_.top_package().empty() || offer.folders != std::vector{files_.top_package()});
    return shadows ? offer : ModuleLocation();
  };
  if (is_script_) return shadow_in(folder);
  if (const std::string& root = files_.project(); !files_.is_package(root))
    if (ModuleLocation offer = shadow_in(root); offer.is_found()) return offer;
  return {!is_member_ && shadow_in(folder).is_found() ? Offer::Doubtful : Offer::Missing};
}

bool Resolver::has_rival(const std::string& name, const std::string& file) {
  if (!plain_folders_) {
    std::vector<std::string> folders{files_.project()};
    for (std::size_t i = 0; i < folders.size() && folders.size() < kMostRivalFolders; ++i)
      for (std::string& inner : files_.system().folders_in(folders[i]))
        if (!files_.is_package(inner)) folders.push_back(std::move(inner));
    folders.resize(std::min(folders.size(), kMostRivalFolders));
    plain_folders_ = std::move(folders);
  }
  return std::ranges::any_of(*plain_folders_, [&](const std::string& folder) {
    const ModuleLocation offer = find_in(folder, name);
    return offer.kind == Offer::Project && offer.file != file;
  });
}

bool Resolver::is_projects_own(const std::string& name, std::vector<std::string> portions) {
  // A model of a package with an everyday name says that a project's own is more likely meant.
  const ModelIndex* model = ModelIndex::of(name);
  if (model == nullptr || model->find("__everyday_name__") == nullptr) return false;
  return find_in_one_of(guessed_roots_, name, portions).is_found() || !portions.empty();
}

ModuleLocation Resolver::find_top(const std::string& name) {
  if (is_built_in_module(name)) return {Offer::Provided};
  if (!main_name_.empty() && name == last_name_of(files_.top_package()))
    return package_at(files_.top_package());
  std::vector<std::string> portions;
  bool may_be_shadowed = false;
  ModuleLocation found;
  for (const Value& entry : current_path()) {
    if (entry.identical(start_entry_)) {
      found = find_at_start(name, portions);
    } else if (entry.identical(installed_entry_)) {
      if (is_provided(name) && !is_projects_own(name, portions)) return {Offer::Provided};
    } else if (const auto* text = entry.as<Str>()) {
      may_be_shadowed = may_be_shadowed || files_.meanings_of(text->text).empty();
      found = find_in_one_of(files_.meanings_of(text->text), name, portions);
      if (is_provided(name) && found.kind != Offer::Project) found = {};
    } else {
      may_be_shadowed = may_be_shadowed || entry.is_unknown();
    }
    if (found.is_found()) break;
  }
  if (!found.is_found()) {
    found = find_in_one_of(guessed_roots_, name, portions);
    // A file that is checked where it is installed has the whole environment beside it.
    if (found.kind == Offer::Installed && !is_worth_reading(in_, name)) found = {};
  }
  // The project comes first, since what is installed under its name is at best an older copy.
  if (!found.is_found() && is_worth_reading(in_, name)) {
    found = find_installed(name);
    if (found.file.empty())
      portions.insert(portions.end(), found.folders.begin(), found.folders.end());
  }
  if (found.file.empty() && found.kind != Offer::Doubtful)
    return namespace_package(std::move(portions));
  return may_be_shadowed && has_rival(name, found.file) ? ModuleLocation{Offer::Doubtful} : found;
}

ModuleLocation Resolver::find_child(const Value& path, const std::string& file,
                                    const std::string& name) {
  const auto* list = path.as<List>();
  // `pkgutil.extend_path` and its like add folders after the package's own.
  if (list == nullptr || (list->is_open() && list->items.empty()))
    return file.empty() ? ModuleLocation()
                        : find_child(Value::list({Value::string(folder_of(file))}), "", name);
  std::vector<std::string> portions;
  for (const Value& entry : list->items) {
    const auto* text = entry.as<Str>();
    if (text == nullptr) return {Offer::Doubtful};
    if (ModuleLocation found = find_in_one_of(files_.meanings_of(text->text), name, portions);
        found.is_found())
      return found;
  }
  return namespace_package(std::move(portions));
}

}  // namespace tsensor
