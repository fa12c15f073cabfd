#pragma once

#include <span>

#include "interpreter/interpreter.hpp"

/// What ends an evaluation that would otherwise take the machine. Each throws LimitExceeded.
namespace tsensor {

namespace limit {
/// For tensors and Python's objects together, unless the options say otherwise.
inline constexpr std::size_t kDefaultMemory = std::size_t{4} << 30U;
/// Elements or bytes in one list, tuple or string.
inline constexpr std::int64_t kContainerSize = std::int64_t{1} << 25U;
/// What a loop with no way out may take when nothing else would stop it.
inline constexpr std::int64_t kEndlessSteps = 1'000'000;
/// A larger exponent or shift would take Python itself very long.
inline constexpr std::int64_t kIntegerBits = std::int64_t{1} << 24U;
}  // namespace limit

/// For C++ that recurses through a program's values without calling a function in source.
void check_stack(const Interpreter& in);
/// The bytes that the program's values may take in the current mode.
std::size_t memory_allowed(const Interpreter& in);
/// Sets when the heap is next weighed: before the work done could have filled it.
void plan_weighing(Interpreter& in);
/// In static mode a full heap narrows the budgets, and is no error.
void weigh_heap(Interpreter& in);
/// Weighs the heap if that is due.
void check_memory(Interpreter& in);
/// For a `while` statement that has taken `steps` so far.
void check_endless_loop(const Interpreter& in, const Node& loop, std::int64_t steps);
/// A factorisation cannot be interrupted, so one that cannot finish in time is not started.
void check_duration(const Interpreter& in, const Op& op, std::span<const Datum> arguments);
/// For `left op right` on known integers, whose result does not fit in 64 bits.
void note_overflow(Interpreter& in, Operator op, std::int64_t right);

}  // namespace tsensor
