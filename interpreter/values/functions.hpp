#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "interpreter/values/classes.hpp"
#include "runtime/flat_map.hpp"

namespace tsensor {

class ModelIndex;

struct Module final : AttributeHolder {
  static constexpr ObjectKind kKind = ObjectKind::Module;
  explicit Module(std::string name) : AttributeHolder(kKind), name(std::move(name)) {}

  /// How far its source has run, on the current path.
  enum class Stage : std::uint8_t { Fresh, Running, Done };

  Ref<Object> snapshot() const override;
  void swap_state(Object& other) override;
  void join_state(const Object& other, Joiner& joiner) override;
  void set_stage(Stage reached) {
    will_write();
    stage = reached;
  }

  /// Dotted.
  std::string name;

  /// For a library model.
  bool is_model = false;
  const ModelIndex* index = nullptr;
  /// Set where the model's package fixes the dialect.
  std::optional<Library> library;
  /// Whether an exception that it raises is a tensor problem, as those of the stdlib are not.
  bool is_tensor_library = false;
  /// Names that were looked up before: those that fell through to the builtins, and those missing.
  Namespace outer_names;
  /// Whether the library itself may have each name that a program has asked for.
  FlatMap<Name, bool> shows;

  /// For a module in source. A namespace package has no file.
  std::string file;
  Stage stage = Stage::Fresh;
  /// Whether it is an installed package's, rather than the project's.
  bool is_installed = false;
  /// The model whose definitions replace those of the same names in its source.
  Ref<Module> overlay;
  const SourceFile* source = nullptr;
  /// For the variables of text that `exec` runs: the module whose globals it sees besides.
  Ref<Module> enclosing;
  /// The modules of `from m import *` whose names are looked up only when needed, latest last.
  Values star_imports;
  /// Set while they are searched, since they may form a cycle.
  bool is_searching = false;
  /// A bit for each Library that it imports.
  unsigned imported_libraries = 0;

 private:
  /// A snapshot has this in place of attributes.
  std::shared_ptr<Namespace::Version> version_;
};

/// A name imported from a module that has yet to run, or to finish. It is read when first used.
struct LazyImport final : Object {
  static constexpr ObjectKind kKind = ObjectKind::LazyImport;
  LazyImport(Value module, Name member)
      : Object(kKind), module(std::move(module)), member(member) {}

  /// Or its dotted name, until it has been found.
  Value module;
  const Name member;
  Value resolved;
  bool is_resolving = false;
};

/// The variables of one run of a Code. Closures and suspended generators keep it alive.
struct Frame final : Object {
  static constexpr ObjectKind kKind = ObjectKind::Frame;
  Frame(const Code& code, Ref<Frame> parent, Ref<Module> module)
      : Object(kKind),
        code(code),
        parent(std::move(parent)),
        module(std::move(module)),
        slots(code.slot_count()) {}

  Ref<Object> snapshot() const override;
  void swap_state(Object& other) override;
  void join_state(const Object& other, Joiner& joiner) override;

  const Code& code;
  const Ref<Frame> parent;
  const Ref<Module> module;
  Values slots;
  /// For a class body, once the class exists; `super()` starts after it.
  Ref<Class> defined_class;
};

struct Function final : AttributeHolder {
  static constexpr ObjectKind kKind = ObjectKind::Function;
  Function(const Code& code, Ref<Frame> parent)
      : AttributeHolder(kKind), code(code), parent(std::move(parent)) {}

  Ref<Object> snapshot() const override;
  const Module& module() const { return *parent->module; }

  const Code& code;
  const Ref<Frame> parent;
  /// One for each parameter; Unbound where there is none.
  Values defaults;
  /// For a derived form such as `add_`, which writes its result into its first argument.
  bool works_in_place = false;
  /// What its longest call has taken, or -1 before the first.
  std::int64_t most_steps = -1;
};

}  // namespace tsensor
