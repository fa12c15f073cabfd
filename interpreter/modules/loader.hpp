#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "interpreter/modules/resolver.hpp"

namespace tsensor {

/// An installed package, by its metadata.
struct Distribution {
  std::string version, folder;
};

/// Makes the modules that a program imports, and runs each once. See docs/imports.md.
class Loader {
 public:
  explicit Loader(Interpreter& in);

  Resolver& resolver() { return resolver_; }
  /// `sys.modules`, by dotted name. Like a module's globals, it belongs to the current path.
  Module& table() { return *table_; }

  /// Imports a dotted name, parents first. Unbound if it is not found.
  Value load(const std::string& name);
  /// Whether `name`, or a package above it, was not found because two folders offer it.
  bool is_doubtful(const std::string& name) const;
  /// The name of a package for `folder`, for a relative import that leaves the known packages.
  std::string package_name_for(const std::string& folder);
  /// The installed module that supplies what a model lacks; null if there is none.
  Module* source_behind(const Module& model);
  /// A module that is in no table, and has not run.
  Ref<Module> make_module(const std::string& name, const ModuleLocation& location);
  /// Runs a module's source on the current path, once more if it has run before.
  void run(Module& module);
  /// Runs a module that was put off, because one of its names is needed.
  void catch_up(Module& module);
  /// Puts off even finding `name`, if it is a module of `importer`'s own package that would not run
  /// now anyway. The caller binds names that `load` it when they are used.
  bool defer(const std::string& name, const Module& importer);
  bool has_deferred() const { return !deferred_.empty(); }
  /// Makes the next import of `name` run its source afresh.
  void unload(const std::string& name);
  /// For an import that is not followed: gives up what it may have added to other modules.
  void open_registries();

  /// The main file's packages run until one imports it. They wait there while the main file runs,
  /// so that it runs once and sees what it would see in Python.
  void start_packages();
  void finish_packages();
  /// While this holds, the statements that are running will run again, and imports do nothing.
  bool is_pausing() const { return is_pausing_; }

  /// By normalised name, once one has been asked for.
  std::optional<std::unordered_map<std::string, Distribution>> distributions;

 private:
  struct Paused {
    Ref<Module> module;
    std::size_t statement;
  };

  Value load_new(const std::string& name, const Value& parent);
  Ref<Module> module_for(const std::string& name, const ModuleLocation& location);
  bool has_eager_budget();
  void note_put_off();
  bool runs_eagerly(const Module& module);
  void run_or_put_off(Module& module);
  void remember_first_state(Module& module);
  void add_first_state(const Module& module);
  void for_packages(Action<void> action);
  void run_from(Module& module, std::size_t first);
  void bind_to_parent(const std::string& name);
  /// Opens a module that did not run in full, and keeps the reason for `note_trouble`.
  void give_up(Module& module, const std::string& reason);
  void note_trouble();

  Interpreter& in_;
  Resolver resolver_;
  Ref<Module> table_;
  /// Every path shares these. Whether a module has run is part of its own state.
  std::unordered_map<std::string, Ref<Module>> by_name_, by_file_;
  std::unordered_map<std::string, std::string> unnamed_packages_;
  std::unordered_map<const Module*, Ref<Module>> behind_models_;
  std::vector<Ref<Module>> made_;
  /// For a module that ran on one path of several: it and its containers, each with a copy of the
  /// state in which it finished.
  std::unordered_map<const Module*, std::vector<std::pair<Value, Ref<Object>>>> first_states_;
  std::vector<std::string> doubtful_;
  /// Innermost first.
  std::vector<Paused> paused_;
  bool is_pausing_ = false;
  std::int64_t steps_ = 0, bytes_ = 0;
  /// While the packages above a file that is no program run: how many more modules they may.
  std::optional<int> neighbours_left_;
  bool is_eager_budget_spent_ = false;
  std::vector<std::string> deferred_;
  bool has_put_off_ = false;
  bool are_registries_open_ = false;
  std::string trouble_;
};

inline Loader& loader(Interpreter& in) {
  in.recordings.spoil();
  return *in.loaded.loader;
}

}  // namespace tsensor
