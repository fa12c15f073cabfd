// Import statements, and the members of modules.
#include <algorithm>

#include "interpreter/memo/call_memo.hpp"
#include "interpreter/modules/installed.hpp"
#include "interpreter/modules/loader.hpp"
#include "interpreter/modules/modules.hpp"
#include "interpreter/modules/overlays.hpp"
#include "interpreter/modules/standard_modules.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/python/unknowns.hpp"
#include "interpreter/values/losses.hpp"

namespace tsensor {
namespace {

std::string top_name(std::string_view dotted) {
  return std::string(dotted.substr(0, dotted.find('.')));
}

/// A model imports only other models, whatever the program has done to `sys.modules`.
void import_for_model(Activation& act, const Node& statement) {
  const bool binds_package = statement.kind == NodeKind::Import && statement.integer == 0;
  const std::string name = binds_package ? top_name(statement.text) : std::string(statement.text);
  const Ref<Module> module = model_module(act.in, name);
  Value value = module ? Value(module) : Value::unknown();
  if (statement.kind == NodeKind::ImportFrom) value = model_member(act.in, name, statement.name);
  if (act.in.recordings.is_active()) note_model_read(act.in, value);
  store_variable(act, statement[0], std::move(value));
}

/// The absolute name of the module in `from ...name import`.
std::string absolute_name(Interpreter& in, const Module& importer, const Node& statement) {
  if (statement.kind == NodeKind::Import || statement.integer == 0)
    return std::string(statement.text);
  const Value* declared = importer.attributes.find(TSENSOR_NAME("__package__"));
  std::string package =
      declared != nullptr && declared->as<Str>() != nullptr ? declared->as<Str>()->text : "";
  for (std::int64_t dots = statement.integer; dots > 1; --dots)
    package.erase(package.find('.') != std::string::npos ? package.rfind('.') : 0);
  if (package.empty()) {
    std::string folder = importer.file.empty() ? "/" : importer.file;
    for (std::int64_t dots = statement.integer; dots > 0; --dots) folder = folder_of(folder);
    // This works only if the program is started from further up.
    in.note_uncertainty();
    package = loader(in).package_name_for(folder);
  }
  if (!statement.text.empty()) package.append(".").append(statement.text);
  return package;
}

Value submodule(Interpreter& in, const Module& package, Name name) {
  if (package.attributes.find(TSENSOR_NAME("__path__")) == nullptr) return {};
  const bool is_main = &package == in.loaded.main.get();
  const std::string& main_name = loader(in).resolver().main_name();
  return loader(in).load(
      fmt::format("{}.{}", is_main && !main_name.empty() ? main_name : package.name, name.text()));
}

/// The names in a module's `__all__`; null if it has none.
Ref<List> listed_names(Interpreter& in, const Module& module) {
  const Value* found = module.is_model ? nullptr : module.attributes.find(TSENSOR_NAME("__all__"));
  if (found == nullptr) return nullptr;
  const Value listed = force(in, Value(*found));
  const bool is_sequence = listed.as<Tuple>() != nullptr || listed.as<List>() != nullptr;
  Ref<List> names = collect(in, is_sequence ? listed : Value::unknown());
  if (std::erase_if(names->items, [](const Value& each) { return each.as<Str>() == nullptr; }) > 0)
    names->append_any(Value::unknown());
  return names;
}

/// Whether `from module import *` may give `name`.
bool may_export(Interpreter& in, Module& module, Name name) {
  if (!module.is_model && module.stage == Module::Stage::Fresh && !may_give(in, module, name))
    return false;
  if (!module.is_model) loader(in).catch_up(module);
  const Ref<List> names = listed_names(in, module);
  if (!names) return !name.text().starts_with('_');
  return (names->is_open() && !name.text().starts_with("__")) ||
         std::ranges::any_of(names->items,
                             [name](const Value& each) { return name == each.as<Str>()->text; });
}

Value star_imported(Interpreter& in, Module& module, Name name) {
  if (module.star_imports.empty() || module.is_searching) return {};
  const Scoped searching(module.is_searching, true);
  const Values sources = module.star_imports;
  for (auto source = sources.rbegin(); source != sources.rend(); ++source) {
    Module& other = *source->as<Module>();
    if (!may_export(in, other, name)) continue;
    Value found =
        other.is_model ? exported_attribute(in, other, name) : own_global(in, other, name);
    if (other.is_model && in.recordings.is_active()) note_model_read(in, found);
    if (found.is_bound()) return found;
  }
  return {};
}

bool is_put_off(const Value& source) {
  const Module& module = *source.as<Module>();
  return !module.is_model && module.stage == Module::Stage::Fresh;
}

Value import_member(Interpreter& in, const Value& source, const std::string& dotted, Name name) {
  auto* module = source.as<Module>();
  if (module == nullptr) {
    if (source.is_unknown() && loader(in).table().attributes.find(Name(dotted)) == nullptr)
      return named_unknown(in, fmt::format("{}.{}", dotted, name.text()));
    // What stands in for a package in `sys.modules` still has its submodules.
    const Value member = find_attribute(in, source, name).value_or(Value::unknown());
    const Value child =
        member.is_unknown() ? loader(in).load(fmt::format("{}.{}", dotted, name.text())) : Value();
    return child.is_bound() ? child : member;
  }
  if (!module->is_model) {
    if (is_put_off(source)) return make<LazyImport>(source, name);
    const Namespace::Entry* own = module->attributes.entry(name);
    if (own != nullptr && own->value.is_bound() && own->value.as<Module>() == nullptr &&
        !module->overlay)
      return own->value;
    if (module->is_installed || (module->stage == Module::Stage::Done &&
                                 std::ranges::any_of(module->star_imports, is_put_off)))
      return make<LazyImport>(source, name);
  } else if (loader(in).source_behind(*module) != nullptr) {
    return make<LazyImport>(source, name);
  }
  if (Value member = module_member(in, *module, name).value; member.is_bound()) return member;
  if (!is_standard_module(top_name(dotted))) in.note_uncertainty();
  // The real program may enter this cycle of imports elsewhere.
  if (module->stage == Module::Stage::Running) return make<LazyImport>(source, name);
  const std::string missing = fmt::format("{}.{}", module->name, name.text());
  // What the models of `typing` and its like leave out is mostly for annotations.
  if (!module->is_model || module->is_tensor_library) note_unmodelled(in, missing);
  return named_unknown(in, missing);
}

/// For a source whose names are not all known.
void import_unknown_names(Interpreter& in, Module& importer) {
  forget_globals(in, importer, Rebinding::PublicNames);
  for (const std::string_view name : kShadowedBuiltins)
    if (!star_imported(in, importer, Name(name)).is_bound())
      importer.set(Name(name), Value::unknown());
}

/// For a source whose names are looked up when they are needed: a model, or a module put off.
void import_all_lazily(Interpreter& in, Module& importer, const Value& source) {
  if (source.object() == &importer) return;
  std::erase_if(importer.star_imports, [&](const Value& each) { return each.identical(source); });
  importer.star_imports.push_back(source);
  Module& module = *source.as<Module>();
  if (!module.is_model) return;
  for (const Namespace::Entry& entry : std::vector(importer.attributes.entries())) {
    if (entry.name.text().starts_with('_')) continue;
    if (Value newer = exported_attribute(in, module, entry.name); newer.is_bound())
      importer.set(entry.name, std::move(newer));
  }
}

void import_all(Interpreter& in, Module& importer, const Value& source, const std::string& dotted) {
  auto* module = source.as<Module>();
  if (module == nullptr) return import_unknown_names(in, importer);
  if (module->is_model || is_put_off(source)) return import_all_lazily(in, importer, source);
  const Ref<List> listed = listed_names(in, *module);
  if (listed ? listed->is_open() : module->attributes.is_open && !module->file.empty())
    import_unknown_names(in, importer);
  if (!listed || listed->is_open()) {
    for (const Value& inner : Values(module->star_imports)) import_all_lazily(in, importer, inner);
    for (const Namespace::Entry& entry : std::vector(module->attributes.entries())) {
      if (!entry.value.is_bound() || entry.name.text().starts_with('_')) continue;
      const Value* old = importer.attributes.find(entry.name);
      const bool may_stay = old != nullptr && (listed || entry.is_optional);
      importer.set(entry.name, may_stay ? join(entry.value, Value(*old)) : entry.value);
    }
  }
  for (const Value& item : listed ? listed->items : Values()) {
    const Name name(item.as<Str>()->text);
    const Scoped muted(in.muted, in.muted + 1);
    importer.set(name, import_member(in, source, dotted, name));
  }
}

/// What the module's own `__getattr__` gives. Unbound if it has none, or if that refuses the name.
Value ask_module(Interpreter& in, Module& module, Name name) {
  if (name.text().starts_with("__")) return {};
  const Name key = TSENSOR_NAME("__getattr__");
  Value hook =
      module.is_model ? model_definition(in, module, key) : replacement_in(in, module, key);
  if (const Value* own = module.attributes.find(key); own != nullptr && !hook.is_bound())
    hook = *own;
  if (!hook.is_bound()) return {};
  try {
    return call(in, force(in, hook), Values{Value::string(std::string(name.text()))});
  } catch (const Raised& raised) {
    if (raised.type && raised.type->name != "AttributeError") throw;
    return raised.is_conditional ? Value::unknown() : Value();
  }
}

/// After a lazy `from .net import *`, a `net` that the submodule exports hides the submodule.
Value namesake_or(Interpreter& in, const Module& package, Name name, const Value& member) {
  auto* child = member.as<Module>();
  const auto is_child = [&member](const Value& source) { return source.identical(member); };
  if (child == nullptr || child->is_model || std::ranges::none_of(package.star_imports, is_child) ||
      !may_export(in, *child, name))
    return member;
  const Value* namesake = child->attributes.find(name);
  return namesake != nullptr ? force(in, Value(*namesake)) : member;
}

/// For a module that an import did not give. Only a whole package can be installed.
void note_absent_package(Interpreter& in, const std::string& dotted) {
  const std::string top = top_name(dotted);
  if (LossTrace::current() == nullptr || is_standard_module(top) || loader(in).is_doubtful(top) ||
      loader(in).load(top).is_bound())
    return;
  const bool is_unread = only_reads(top) || loader(in).resolver().find_installed(top).is_found();
  note_loss(is_unread ? Loss::Kind::UnreadPackage : Loss::Kind::MissingPackage, top);
}

}  // namespace

Value import_module(Interpreter& in, const std::string& dotted) {
  if (Value module = loader(in).load(dotted); module.is_bound()) return module;
  if (!is_standard_module(top_name(dotted))) in.note_uncertainty();
  note_absent_package(in, dotted);
  note_unmodelled(in, fmt::format("the module {}{}", dotted,
                                  loader(in).is_doubtful(dotted) ? " (two folders offer it)" : ""));
  return named_unknown(in, dotted);
}

void execute_import(Activation& act, const Node& statement) {
  if (act.is_model) return import_for_model(act, statement);
  Interpreter& in = act.in;
  Module& importer = *act.frame->module;
  const std::string dotted = absolute_name(in, importer, statement);
  if (const auto library = library_of_module(dotted))
    importer.imported_libraries |= 1U << static_cast<unsigned>(*library);
  if (statement.kind == NodeKind::ImportFrom && loader(in).defer(dotted, importer))
    return store_variable(act, statement[0],
                          make<LazyImport>(Value::string(dotted), statement.name));
  const bool binds_package = statement.kind == NodeKind::Import && statement.integer == 0;
  if (binds_package && dotted.find('.') != std::string::npos && !loader(in).load(dotted).is_bound())
    in.note_uncertainty();
  Value value = import_module(in, binds_package ? top_name(dotted) : dotted);
  if (loader(in).is_pausing()) return;
  if (statement.kind == NodeKind::ImportAll) return import_all(in, importer, value, dotted);
  if (statement.kind == NodeKind::ImportFrom)
    value = import_member(in, value, dotted, statement.name);
  if (!loader(in).is_pausing()) store_variable(act, statement[0], std::move(value));
}

namespace {

Value load_deferred(Interpreter& in, const std::string& dotted) {
  const AtStartUp start_up(in);
  const Scoped muted(in.muted, in.muted + 1);
  return import_module(in, dotted);
}

}  // namespace

Value force(Interpreter& in, const Value& value) {
  const Ref<LazyImport> lazy = value.as<LazyImport>();
  if (!lazy) return value;
  if (lazy->resolved.is_bound()) return lazy->resolved;
  if (const auto* dotted = lazy->module.as<Str>()) {
    const Value source = load_deferred(in, dotted->text);
    if (source.as<Module>() == nullptr)
      return lazy->resolved = import_member(in, source, dotted->text, lazy->member);
    lazy->module = source;
  }
  Module& module = *lazy->module.as<Module>();
  // A package that took the name from this very import has it only as a submodule.
  const bool is_circular = lazy->is_resolving;
  const Scoped resolving(lazy->is_resolving, true);
  Value member = is_circular ? submodule(in, module, lazy->member)
                             : module_member(in, module, lazy->member).value;
  if (member.is_bound()) return lazy->resolved = member;
  note_unmodelled(in, fmt::format("{}.{}", module.name, lazy->member.text()));
  return Value::unknown();
}

Value own_global(Interpreter& in, Module& module, Name name) {
  if (in.recordings.is_active()) in.recordings.note_read(module, name);
  if (module.overlay)
    if (Value replacement = replacement_in(in, module, name); replacement.is_bound())
      return replacement;
  if (module.stage == Module::Stage::Fresh) loader(in).catch_up(module);
  if (const Value* own = module.attributes.find(name)) return force(in, Value(*own));
  if (Value starred = star_imported(in, module, name); starred.is_bound()) return starred;
  if (!module.enclosing || module.attributes.is_open) return {};
  return own_global(in, *module.enclosing, name);
}

ModuleMember module_member(Interpreter& in, Module& module, Name name) {
  if (module.is_model) {
    const bool is_for_model = in.activation != nullptr && in.activation->is_model;
    Value member =
        is_for_model ? model_attribute(in, module, name) : exported_attribute(in, module, name);
    if (!member.is_bound()) member = ask_module(in, module, name);
    if (Module* source = member.is_bound() ? nullptr : loader(in).source_behind(module)) {
      // The package's own `__init__` would ask the model for its submodules.
      member = submodule(in, *source, name);
      if (!member.is_bound()) member = module_member(in, *source, name).value;
    }
    if (in.recordings.is_active()) note_model_read(in, member);
    const bool is_certain = member.is_bound();
    return {std::move(member), is_certain};
  }
  if (const Value own = own_global(in, module, name); own.is_bound()) {
    const Namespace::Entry* entry = module.attributes.entry(name);
    const bool is_certain = entry == nullptr || !entry->is_optional;
    return {namesake_or(in, module, name, own), is_certain};
  }
  const Value answer = ask_module(in, module, name);
  if (answer.is_bound() && !answer.is_unknown()) return {answer, true};
  // Code that was not followed may have imported the submodule.
  if (const Value child = submodule(in, module, name); child.is_bound())
    return {namesake_or(in, module, name, child), module.is_installed};
  const bool is_complete = module.stage == Module::Stage::Done && !module.attributes.is_open &&
                           module.star_imports.empty();
  return {answer, is_complete && !answer.is_bound() && !name.text().starts_with("__")};
}

void store_module_member(Interpreter& in, Module& module, Name name, Value value) {
  if (module.is_model) {
    model_attribute(in, module, name);
  } else {
    loader(in).catch_up(module);
  }
  store_global(in, module, name, std::move(value));
}

void start_main_module(Interpreter& in, const SourceFile& file) {
  in.loaded.main_source = in.loaded.main->source = &file;
  in.loaded.files = std::make_shared<ProgramFiles>(in, file.path());
  in.loaded.loader = std::make_shared<Loader>(in);
  loader(in).start_packages();
}

void before_main_statement(Interpreter& in, const Node& statement) {
  if (is_main_guard(statement)) loader(in).finish_packages();
}

void finish_main_module(Interpreter& in) {
  in.loaded.main->set_stage(Module::Stage::Done);
  loader(in).finish_packages();
  program_files(in).forget_kinds();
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
