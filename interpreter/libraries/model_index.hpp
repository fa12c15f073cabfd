#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "interpreter/syntax/source_file.hpp"

namespace tsensor {

/// One top-level statement of a model, with its decorators.
class ModelDefinition {
 public:
  ModelDefinition(std::string_view path, std::string_view text) : path_(path), text_(text) {}

  std::string_view text() const { return text_; }
  /// Parsed on first use, and shared by all threads.
  const SourceFile& source() const;

 private:
  std::string_view path_;
  std::string_view text_;
  mutable std::once_flag once_;
  mutable std::unique_ptr<SourceFile> source_;
};

/// The definitions of one modelled module, found by scanning its files without parsing them.
class ModelIndex {
 public:
  /// Null if nothing models the dotted name, nor a module below it.
  static const ModelIndex* of(std::string_view module);
  /// Every module that has a file, sorted.
  static std::vector<std::string> modules();

  /// Looks in the module that this one inherits from, too.
  const ModelDefinition* find(std::string_view name) const;
  /// The names that `find` knows, sorted.
  std::vector<std::string_view> names() const;
  bool is_stdlib() const { return is_stdlib_; }

 private:
  void scan(std::string_view path, std::string_view text);

  std::deque<ModelDefinition> definitions_;
  std::unordered_map<std::string_view, const ModelDefinition*> by_name_;
  const ModelIndex* inherited_ = nullptr;
  bool is_stdlib_ = false;
};

}  // namespace tsensor
