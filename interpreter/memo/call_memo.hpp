#pragma once

#include "interpreter/interpreter.hpp"

/// A call that changes nothing older than itself is not run again on what looks the same: the next
/// block of a stack, the next batch, the same `rearrange`. It is still charged its steps, so a
/// check ends where it would without the memo. Nothing is kept on a traced or a dynamic pass.
namespace tsensor {

/// Gives what `run`, which is the call of `function`, would give.
Value call_or_recall(Interpreter& in, Function& function, const Arguments& arguments,
                     Action<Value> run);
Value instantiate_or_recall(Interpreter& in, Class& type, const Arguments& arguments,
                            Action<Value> run);
/// For a value that a model has taken from its own or another model's globals.
void note_model_read(Interpreter& in, const Value& value);

}  // namespace tsensor
