#pragma once

#include <string>
#include <vector>

#include "analyzer/inspection/source_tree.hpp"
#include "analyzer/origins/provenance.hpp"

/// Finds in the source what gave a name its value.
namespace tsensor {

/// The variable, attribute, parameter or key that the expression at the end of `path` is set as.
std::string name_given(const SourceFile& file, const NodePath& path);
/// The call that the expression at the end of `path` is written in, or else its statement.
const Node* context_of(const NodePath& path);
/// The last assignment or loop above `variable` that sets it, in its function or, for a global, in
/// its module. Empty if there is none.
Place last_assignment(Place variable);
/// What a loop runs over, if `place` is its target; otherwise null.
const Node* loop_source(Place place);
/// The expression that `place` stands for: the right side of a variable's plain assignment, or else
/// `place` itself.
Place definition_of(Place place);

/// The argument that `call` passes for `parameter`, a variable in the function that it calls.
/// Empty if that cannot be told from the source.
Place argument_for(Place parameter, Place call);
/// The only call that was seen of the function around `place`, or of its class for `__init__`.
Place only_call_of(Place place, const Provenance& provenance);

/// The condition of an assertion that fails, or of the innermost `if` around a `raise`; or null.
const Node* refusing_test(const Failure& failure);

/// A function of the user's, and the expression that names it.
struct FunctionUse {
  Place name;
  /// What its last statement returns.
  Place result;
};

/// The user's functions that the failing call hands to a library, as an argument or wrapped in what
/// it calls, as in `jax.grad(loss)(w)`.
std::vector<FunctionUse> functions_behind(const Failure& failure, const Provenance& provenance);

}  // namespace tsensor
