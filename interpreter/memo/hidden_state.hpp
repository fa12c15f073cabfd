#pragma once

#include <cstdint>
#include <memory>

#include "interpreter/values/functions.hpp"
#include "runtime/flat_map.hpp"

namespace tsensor {

/// Tells which functions and classes can behave differently although nobody has assigned to them,
/// because they keep a list, a tensor, an unknown size or the like.
class HiddenState {
 public:
  /// Whether `value` is or keeps such a thing. A module's variables count when they are read.
  bool is_in(const Value& value) { return is_in(value, kDeepest); }
  /// Those members of `type` and of the classes behind it.
  const Values& of(const Class& type);

 private:
  static constexpr int kDeepest = 4;

  bool is_in(const Value& value, int depth);

  struct Members {
    /// Keeps the address from being used again.
    Ref<const Class> type;
    Values values;
  };
  FlatMap<const Class*, std::unique_ptr<Members>> classes_;
  std::uint64_t definition_changes_ = 0;
};

}  // namespace tsensor
