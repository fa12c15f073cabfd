#pragma once

#include "interpreter/interpreter.hpp"

/// Nothing that a program does changes the disk. Whoever runs one is told where it would have.
namespace tsensor {

/// For a call of something that is not modelled, such as `frame.to_csv(path)`.
void note_unmodelled_write(Interpreter& in, const Node& callee);

}  // namespace tsensor
