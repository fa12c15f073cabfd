#pragma once

#include <span>
#include <string_view>

#include "interpreter/interpreter.hpp"
#include "runtime/op.hpp"

/// Under `jit`, `vmap` and `lax`'s loops, JAX calls a function with tracers, which have a shape and
/// a dtype and no value. Whatever is computed from one is another.
namespace tsensor {

/// Fails if `datum` is or holds a tracer. `use` ends the sentence "a traced array cannot ...".
void require_concrete(Interpreter& in, const Datum& datum, std::string_view use);
/// Fails if a tracer in `index` would decide the shape of the result.
void require_static_index(Interpreter& in, const Datum& index);
/// Checks the arguments of an op that has run, and marks its result.
void follow_tracers(Interpreter& in, const Op& op, std::span<const Datum> arguments, Datum& result);
/// Fails if the user has handed a tracer to one of the NumPy functions that convert their
/// arguments.
void refuse_tracers(Interpreter& in, std::span<const Datum> arguments);

}  // namespace tsensor
