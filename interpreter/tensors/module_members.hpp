#pragma once

#include <vector>

#include "interpreter/values/classes.hpp"

/// The submodules, parameters and buffers of PyTorch's modules.
///
/// Each is a plain attribute, so that using one costs nothing extra. A module also has three
/// registries: tuples that name its members of one kind, in the order of their registration.
namespace tsensor {

struct Members {
  /// Those that are registered, in order, and among them the attributes that may be.
  std::vector<const Namespace::Entry*> entries;
  bool is_exact = true;
};

Members members_in(const Instance& module, Name registry);
/// The registry that assigning `value` adds to, which its class names; empty if there is none.
Name registry_for(const Value& value);
/// Throws CannotTell unless `text` is known.
Name member_name(const Value& text);

}  // namespace tsensor
