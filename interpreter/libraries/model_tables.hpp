#pragma once

#include <cstdint>
#include <span>
#include <string_view>

/// The `.tx` files below this folder, as `embedder/` writes them into the program. Texts are
/// offsets, because the loader would have to relocate thousands of pointers at each start.
namespace tsensor::model_tables {

extern const char kBytes[];

struct Text {
  std::uint32_t begin;
  std::uint32_t size;

  std::string_view view() const { return {kBytes + begin, size}; }
};

/// One top-level statement, with its decorators.
struct Definition {
  /// Relative to this folder: `torch/nn/linear.tx`.
  Text path;
  Text text;
  Text packed_syntax;
};

struct Binding {
  Text name;
  /// An index into its module's definitions.
  std::uint32_t definition;
  /// False for the model's own imports and helpers, which the library does not have.
  bool is_exported;
};

struct Module {
  Text name;
  /// The module that `__inherits__` names, if any.
  Text inherited;
  bool is_stdlib;
  /// False for a package that only holds other modules.
  bool has_file;
  std::span<const Definition> definitions;
  /// Sorted by name.
  std::span<const Binding> bindings;
};

/// Sorted by name.
std::span<const Module> modules();

}  // namespace tsensor::model_tables
