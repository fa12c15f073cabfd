#pragma once

#include <span>

#include "interpreter/interpreter.hpp"

/// What the observer is told only with `EvaluatorOptions::traces`.
namespace tsensor {

/// Asks the observer for an origin for each size in `value` that has none.
void mark_origins(Interpreter& in, Place place, std::span<const Operand> operands, Value& value);
/// Marks the origins in the value of the expression at `place`, and shows it to the observer.
void trace_value(Interpreter& in, Place place, Value& value);
/// The sizes that a library's dataset gives to a sample were chosen where the dataset was built.
void trace_sample(Interpreter& in, const Value& dataset, Value& sample);
/// Runs the call of a callable object between the observer's two events for it.
Value trace_layer_call(Interpreter& in, const LayerCall& layer, Action<Value> action);

}  // namespace tsensor
