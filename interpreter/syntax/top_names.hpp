#pragma once

#include <optional>
#include <unordered_set>

#include "interpreter/syntax/name.hpp"

namespace tsensor {

class SourceFile;

/// What can be told of a module's names without running it.
struct TopNames {
  static TopNames of(const SourceFile& file);

  /// Those that its top level binds, and the submodules that its imports may.
  std::unordered_set<Name> bound;
  /// Whether it may bind others, as a star import or a `global` statement does.
  bool may_bind_more = false;
  /// Its `__all__`, if that is spelled out once and never changed.
  std::optional<std::unordered_set<Name>> listed;
};

}  // namespace tsensor
