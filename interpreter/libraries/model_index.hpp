#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "interpreter/libraries/model_tables.hpp"
#include "interpreter/syntax/source_file.hpp"

namespace tsensor {

/// One top-level statement of a model, with its decorators.
class ModelDefinition {
 public:
  explicit ModelDefinition(const model_tables::Definition& row) : row_(row) {}

  std::string_view text() const { return row_.text.view(); }
  /// Lowered on first use, and shared by all threads.
  const SourceFile& source() const;

 private:
  const model_tables::Definition& row_;
  mutable std::once_flag once_;
  mutable std::unique_ptr<SourceFile> source_;
};

/// The definitions of one modelled module.
class ModelIndex {
 public:
  explicit ModelIndex(const model_tables::Module& row);

  /// Null if nothing models the dotted name, nor a module below it.
  static const ModelIndex* of(std::string_view module);
  /// Every module that has a file, sorted.
  static std::vector<std::string> modules();

  /// Looks in the module that this one inherits from, too.
  const ModelDefinition* find(std::string_view name) const;
  /// Whether `name` is an import or a helper of the model's, which programs do not see.
  bool hides(std::string_view name) const;
  /// The names that `find` knows and that are not hidden, sorted.
  std::vector<std::string_view> names() const;
  bool is_stdlib() const { return row_.is_stdlib; }

 private:
  const model_tables::Module& row_;
  std::deque<ModelDefinition> definitions_;
  const ModelIndex* inherited_;
};

}  // namespace tsensor
