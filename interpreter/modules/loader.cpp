#include "interpreter/modules/loader.hpp"

#include <algorithm>

#include "interpreter/launch/endings.hpp"
#include "interpreter/modules/installed.hpp"
#include "interpreter/modules/modules.hpp"
#include "interpreter/modules/overlays.hpp"
#include "interpreter/paths/control.hpp"
#include "interpreter/paths/forgetting.hpp"
#include "interpreter/paths/sites.hpp"
#include "interpreter/python/execution.hpp"
#include "interpreter/syntax/targets.hpp"
#include "interpreter/values/joiner.hpp"

namespace tsensor {
namespace {

/// What the imports of one checked file may take in all. Past either, the modules that it does not
/// import itself are put off until one of their names is needed.
constexpr std::int64_t kEagerSteps = 30'000;
constexpr std::int64_t kEagerBytes = 600'000;
/// Each file of a package starts that package, so a large one would take quadratic time. A file
/// that is no program only has its functions run on unknown arguments, and needs little of it.
constexpr std::int64_t kNeighbourSteps = 2'000;
constexpr int kNeighbours = 24;

using Stage = Module::Stage;

std::string parent_name(const std::string& name) {
  const std::size_t dot = name.rfind('.');
  return dot == std::string::npos ? "" : name.substr(0, dot);
}

std::string child_name(const std::string& name) { return name.substr(name.rfind('.') + 1); }

bool is_within(std::string_view name, std::string_view package) {
  return name.starts_with(package) &&
         (name.size() == package.size() || name[package.size()] == '.');
}

bool is_unnamed(const std::string& name) { return name.starts_with('<'); }

void describe_module(Module& module, const std::string& name, const ModuleLocation& location) {
  const bool is_package = !location.folders.empty();
  module.file = location.file;
  module.set(TSENSOR_NAME("__name__"), Value::string(name));
  module.set(TSENSOR_NAME("__package__"), Value::string(is_package ? name : parent_name(name)));
  module.set(TSENSOR_NAME("__file__"),
             location.file.empty() ? Value::none() : Value::string(location.file));
  if (!is_package) return;
  Values folders;
  for (const std::string& folder : location.folders) folders.push_back(Value::string(folder));
  module.set(TSENSOR_NAME("__path__"), Value::list(std::move(folders)));
}

/// Lets the dicts, sets and empty lists that `holder` keeps have more than is known.
void open_registries_of(const AttributeHolder& holder, int depth) {
  for (const Namespace::Entry& entry : holder.attributes.entries()) {
    if (entry.name.text().starts_with("__")) continue;
    const Value& value = unwrapped(entry.value);
    auto* dict = value.as<Dict>();
    if (dict != nullptr && !dict->is_open() && dict->flavor() != Dict::Flavor::FrozenSet)
      dict->open();
    if (auto* list = value.as<List>(); list != nullptr && list->items.empty()) list->forget();
    if (depth == 0) continue;
    if (const auto* type = value.as<Class>(); type != nullptr && !type->is_model)
      open_registries_of(*type, 0);
    if (const auto* instance = value.as<Instance>();
        instance != nullptr && !instance->type->is_model)
      open_registries_of(*instance, depth - 1);
  }
}

void open_registries_of(const Module& module) { open_registries_of(module, 2); }

bool reaches_importer(Interpreter& in, const Raised& raised) {
  if (!raised.type || raised.is_conditional || raised.is_model_fault) return false;
  return ((in.options.is_running || ends_launch(in, raised)) && in.muted == 0) ||
         is_caught(in, raised.type);
}

const Module* importing_module(const Interpreter& in) {
  for (const Activation* act = in.activation; act != nullptr; act = act->caller)
    if (!act->is_model) return act->frame->module.get();
  return nullptr;
}

}  // namespace

Loader::Loader(Interpreter& in) : in_(in), resolver_(in), table_(make<Module>("sys.modules")) {
  Module& main = *in.loaded.main;
  const ProgramFiles& files = program_files(in);
  const std::string& name = resolver_.main_name();
  ModuleLocation location{.file = files.main_path()};
  const bool is_package = location.file.ends_with("/__init__.py");
  if (is_package) location.folders = {files.main_folder()};
  describe_module(main, name, location);
  if (name.empty()) main.set(TSENSOR_NAME("__package__"), Value::none());
  if (!is_package || name.empty() || has_main_guard(*main.source))
    main.set(TSENSOR_NAME("__name__"), Value::string(main.name));
  table_->stage = Stage::Done;
  table_->set(Name(main.name), &main);
  by_file_[main.file] = &main;
}

Value Loader::load(const std::string& name) {
  if (is_pausing_ || name.empty()) return {};
  const Name key(name);
  const std::string package = parent_name(name);
  Value parent;
  if (table_->attributes.find(key) == nullptr && !package.empty()) {
    parent = load(package);
    if (!parent.is_bound() || is_pausing_) return {};
  }
  const bool is_new = table_->attributes.find(key) == nullptr;
  const Value module = is_new ? load_new(name, parent) : *table_->attributes.find(key);
  if (!module.is_bound() || module.is_none()) return {};
  const bool is_new_on_some_path = !is_new && table_->attributes.entry(key)->is_optional;
  if (is_new_on_some_path && module.as<Module>() != nullptr) add_first_state(*module.as<Module>());
  if (is_new || is_new_on_some_path) table_->set(key, module);
  if (auto* source = module.as<Module>(); source != nullptr && !source->is_model) {
    try {
      run_or_put_off(*source);
    } catch (const Raised&) {
      unload(name);
      throw;
    }
    if (is_pausing_) return {};
    if (is_new) bind_to_parent(name);
  }
  note_trouble();
  // A module may put another object in its own place.
  const Value* current = table_->attributes.find(key);
  return current != nullptr ? *current : module;
}

Value Loader::load_new(const std::string& name, const Value& parent) {
  const std::string last = child_name(name);
  auto* package = parent.as<Module>();
  if (package != nullptr && package->is_model) {
    if (const Ref<Module> child = exported_module(in_, package->name + "." + last)) return child;
    const Value alias = exported_attribute(in_, *package, Name(last));
    if (alias.is_bound()) return alias.is_unknown() ? Value() : alias;
    package = source_behind(*package);
    if (package == nullptr) return {};
  }
  ModuleLocation location;
  if (parent.is_bound()) {
    if (const auto own = by_name_.find(parent_name(name));
        package == nullptr && own != by_name_.end())
      package = own->second.get();
    const Value* path =
        package != nullptr ? package->attributes.find(TSENSOR_NAME("__path__")) : nullptr;
    if (path != nullptr) location = resolver_.find_child(Value(*path), package->file, last);
  } else if (const auto folder = unnamed_packages_.find(name); folder != unnamed_packages_.end()) {
    location = resolver_.package_at(folder->second);
  } else {
    location = resolver_.find_top(name);
  }
  switch (location.kind) {
    case ModuleLocation::Kind::Doubtful:
      doubtful_.push_back(name);
      [[fallthrough]];
    case ModuleLocation::Kind::Missing:
      return {};
    case ModuleLocation::Kind::Provided: {
      const Ref<Module> model = exported_module(in_, name);
      return model ? Value(model) : Value();
    }
    default: {
      const Ref<Module> module = module_for(name, location);
      is_pausing_ = module.get() == in_.loaded.main.get() && module->stage == Stage::Fresh;
      return is_pausing_ ? Value() : Value(by_name_[name] = module);
    }
  }
}

Module* Loader::source_behind(const Module& model) {
  if (const auto known = behind_models_.find(&model); known != behind_models_.end())
    return known->second.get();
  ModuleLocation location;
  if (const std::string package = parent_name(model.name); package.empty()) {
    if (has_overlays(model.name)) location = resolver_.find_installed(model.name);
  } else if (const Module* above = source_behind(*model_module(in_, package))) {
    if (const Value* path = above->attributes.find(TSENSOR_NAME("__path__")))
      location = resolver_.find_child(Value(*path), above->file, child_name(model.name));
  }
  if (!location.file.empty()) location.kind = ModuleLocation::Kind::Installed;
  return (behind_models_[&model] =
              location.file.empty() ? nullptr : make_module(model.name, location))
      .get();
}

Ref<Module> Loader::module_for(const std::string& name, const ModuleLocation& location) {
  if (const auto same = by_name_.find(name);
      same != by_name_.end() && !location.file.empty() && same->second->file == location.file)
    return same->second;
  // Python makes a second module of a file that is imported under a second name. But a name that
  // is made up here is no second name, and nor is that in `except ImportError: import other_name`.
  if (const auto twin = by_file_.find(location.file); twin != by_file_.end()) {
    const bool is_main = twin->second.get() == in_.loaded.main.get();
    const bool is_alternative =
        in_.heap.has_other_paths() && (!is_main || !resolver_.main_name().empty());
    if ((is_main && name == resolver_.main_name()) || is_alternative || is_unnamed(name) ||
        is_unnamed(twin->second->name))
      return twin->second;
  }
  Ref<Module> module = make_module(name, location);
  if (!location.file.empty()) by_file_.try_emplace(location.file, module);
  return module;
}

Ref<Module> Loader::make_module(const std::string& name, const ModuleLocation& location) {
  const Heap::OutsideBranches outside(in_.heap);
  Ref<Module> module = make<Module>(name);
  describe_module(*module, name, location);
  module->is_installed = location.kind == ModuleLocation::Kind::Installed;
  if (module->is_installed) module->overlay = overlay_of(in_, name);
  if (location.file.empty()) {
    // A bare folder loses to a package of its name that may be installed.
    module->attributes.is_open = true;
    module->stage = Stage::Done;
  } else if (!module->is_installed) {
    made_.push_back(module);
  }
  return module;
}

bool Loader::is_doubtful(const std::string& name) const {
  return std::ranges::any_of(doubtful_, [&](const auto& each) { return is_within(name, each); });
}

std::string Loader::package_name_for(const std::string& folder) {
  std::string name = "<" + last_name_of(folder) + ">";
  std::ranges::replace(name, '.', '_');
  while (unnamed_packages_.try_emplace(name, folder).first->second != folder) name += '\'';
  return name;
}

void Loader::unload(const std::string& name) {
  table_->set(Name(name), Value());
  const auto found = by_name_.find(name);
  if (found == by_name_.end() || found->second.get() == in_.loaded.main.get()) return;
  by_file_.erase(found->second->file);
  by_name_.erase(found);
}

void Loader::bind_to_parent(const std::string& name) {
  const std::string package = parent_name(name);
  const Value* parent = package.empty() ? nullptr : table_->attributes.find(Name(package));
  const Value* child = table_->attributes.find(Name(name));
  auto* module = parent != nullptr ? parent->as<Module>() : nullptr;
  if (module == nullptr || module->is_model || child == nullptr) return;
  // What the package has bound since the import that was deferred comes after this.
  const Name key(child_name(name));
  if (module->attributes.find(key) == nullptr || std::ranges::count(deferred_, name) == 0)
    module->set(key, *child);
}

bool Loader::has_eager_budget() {
  if (steps_ >= kEagerSteps || bytes_ >= kEagerBytes ||
      (neighbours_left_ && (*neighbours_left_ <= 0 || steps_ >= kNeighbourSteps)))
    is_eager_budget_spent_ = true;
  return !is_eager_budget_spent_;
}

bool Loader::runs_eagerly(const Module& module) {
  if (module.is_installed) return false;
  if (in_.options.is_running || is_within(resolver_.main_name(), module.name)) return true;
  if (importing_module(in_) == in_.loaded.main.get() && !in_.heap.has_other_paths()) return true;
  return has_eager_budget();
}

bool Loader::defer(const std::string& name, const Module& importer) {
  if (importer.is_installed || &importer == in_.loaded.main.get() || in_.options.is_running ||
      has_eager_budget() ||
      !is_within(name, std::string_view(importer.name).substr(0, importer.name.find('.'))) ||
      is_within(resolver_.main_name(), name) || is_within(name, resolver_.main_name()) ||
      by_name_.contains(name))
    return false;
  deferred_.push_back(name);
  note_put_off();
  return true;
}

void Loader::run_or_put_off(Module& module) {
  if (module.stage != Stage::Fresh) return;
  if (runs_eagerly(module)) return run(module);
  if (!module.is_installed) note_put_off();
}

void Loader::note_put_off() {
  in_.note_uncertainty();
  has_put_off_ = true;
  if (!are_registries_open_) open_registries();
  // What is opened on one path only has to be opened again on the next.
  are_registries_open_ = !in_.heap.has_other_paths();
}

void Loader::catch_up(Module& module) {
  if (module.stage != Stage::Fresh || module.file.empty()) return;
  {
    const AtStartUp start_up(in_);
    const Scoped muted(in_.muted, in_.muted + 1);
    run(module);
  }
  note_trouble();
}

void Loader::open_registries() {
  for (const Ref<Module>& module : made_) open_registries_of(*module);
  if (!resolver_.main_name().empty()) open_registries_of(*in_.loaded.main);
}

void Loader::run(Module& module) {
  module.set_stage(Stage::Running);
  ProgramFiles& files = program_files(in_);
  if (module.source == nullptr) {
    if (module.file == files.main_path()) {
      // A tree of its own keeps this module's functions and classes apart from the main one's.
      const SourceFile& main = *in_.loaded.main_source;
      module.source =
          in_.sources.emplace_back(std::make_shared<SourceFile>(main.path(), main.text())).get();
    } else if (is_replaced_whole(module)) {
      return module.set_stage(Stage::Done);
    } else if (module.is_installed ? !may_read_installed(in_, module.file)
                                   : !files.may_import(module.file)) {
      return give_up(module, "it is outside the project");
    } else if (SharedSource file = files.system().source(module.file)) {
      module.source = &adopt(in_, std::move(file));
    } else {
      return give_up(module, "it cannot be read");
    }
  }
  if (files.was_written(module.file)) return give_up(module, "the program writes it");
  if (in_.call_depth >= budget::kCallDepth) return give_up(module, "imports nest too deeply");
  if (!module.is_installed) bytes_ += std::ssize(module.source->text());
  if (!module.is_installed && neighbours_left_) --*neighbours_left_;
  run_from(module, 0);
}

void Loader::run_from(Module& module, std::size_t first) {
  // The importer's counts are compared before and after, and are about its own code.
  const Scoped shape_tests(in_.counts.shape_tests, in_.counts.shape_tests);
  const Scoped dropped_paths(in_.counts.dropped_paths, in_.counts.dropped_paths);
  const Scoped failures(in_.counts.failures, std::int64_t{0});
  const Scoped muted(in_.muted, in_.muted + (in_.options.is_running || is_launched(in_) ? 0 : 1));
  const Speculation speculation(
      in_, module.is_installed ? budget::kInstalledSteps : budget::kImportSteps);
  const Code& top = module.source->top();
  Activation act(in_, make<Frame>(top, nullptr, &module));
  for (std::size_t position = first; position < top.body->children.size(); ++position) {
    const Node& statement = (*top.body)[position];
    const auto line = [&] { return Place{top.file, &statement}.line(); };
    const std::int64_t start = in_.budget.steps;
    const bool was_spent = in_.budget.is_spent();
    const Flow flow =
        module.is_installed ? execute_installed(act, statement) : execute(act, statement);
    if (!module.is_installed) steps_ += in_.budget.steps - start;
    Raised raised = flow == Flow::Raise ? std::exchange(in_.exceptions.raised, {}) : Raised();
    if (is_pausing_) return paused_.push_back({&module, position});
    if (!was_spent && in_.budget.is_spent())
      give_up(module, fmt::format("its budget of steps ran out on line {}", line()));
    if (std::exchange(in_.counts.failures, 0) > 0 && trouble_.empty() && in_.muted > 0)
      trouble_ =
          fmt::format("the module {} has an error, reached from line {}", module.name, line());
    if (flow != Flow::Raise) continue;
    if (reaches_importer(in_, raised)) throw std::move(raised);
    give_up(module, raised.type ? fmt::format("line {} raises {}", line(), raised.type->name.text())
                                : fmt::format("line {} cannot be followed", line()));
    skip_statement(in_, *act.frame, statement);
    for (const Node* variable : bound_variables(statement))
      store_variable(act, *variable, Value::unknown());
  }
  module.set_stage(Stage::Done);
  if (in_.heap.has_other_paths()) remember_first_state(module);
  if (has_put_off_ && !module.is_installed) open_registries_of(module);
}

void Loader::remember_first_state(Module& module) {
  auto& states = first_states_[&module];
  states.assign({{&module, module.snapshot()}});
  for (const Namespace::Entry& entry : module.attributes.entries())
    if (entry.value.as<List>() != nullptr || entry.value.as<Dict>() != nullptr ||
        entry.value.as<Instance>() != nullptr)
      states.emplace_back(entry.value, entry.value.object()->snapshot());
}

/// Stands in for running `module` on the paths that have yet to import it.
void Loader::add_first_state(const Module& module) {
  const auto found = first_states_.find(&module);
  if (found == first_states_.end()) return;
  Joiner joiner(UINT64_MAX);
  for (const auto& [object, state] : found->second) {
    object.object()->will_write();
    object.object()->join_state(*state, joiner);
  }
}

void Loader::give_up(Module& module, const std::string& reason) {
  module.will_write();
  module.attributes.is_open = true;
  if (module.source == nullptr) module.set_stage(Stage::Done);
  in_.note_uncertainty();
  if (!module.is_installed) open_registries();
  if (trouble_.empty())
    trouble_ = fmt::format("the module {} was not followed in full: {}", module.name, reason);
}

void Loader::note_trouble() {
  if (!trouble_.empty() && in_.muted == 0 && importing_module(in_) != nullptr)
    note_abandoned(in_, std::exchange(trouble_, {}));
}

/// Runs `action` for the main file's packages, which no statement of the program imports.
void Loader::for_packages(Action<void> action) {
  const bool is_program = has_main_guard(*in_.loaded.main_source) || is_launched(in_);
  const Scoped neighbours(neighbours_left_, is_program ? std::nullopt : std::optional(kNeighbours));
  try {
    action();
  } catch (const Raised& raised) {
    report_uncaught(in_, raised, false);
  }
}

void Loader::start_packages() {
  const std::string& name = resolver_.main_name();
  for_packages([&] { load(parent_name(name)); });
  is_pausing_ = false;
  in_.loaded.main->set_stage(Stage::Running);
  if (name.empty()) return;
  table_->set(Name(name), by_name_[name] = in_.loaded.main);
  paused_.insert(paused_.begin(), {in_.loaded.main, 0});
}

void Loader::finish_packages() {
  for (const Paused& paused : std::exchange(paused_, {})) {
    const bool is_main = paused.module.get() == in_.loaded.main.get();
    if (is_main && has_put_off_) open_registries_of(*paused.module);
    if (!is_main && paused.module->stage == Stage::Running)
      for_packages([&] { run_from(*paused.module, paused.statement); });
    bind_to_parent(is_main ? resolver_.main_name() : paused.module->name);
  }
}

}  // namespace tsensor
