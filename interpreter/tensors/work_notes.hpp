#pragma once

#include <span>
#include <string_view>

#include "interpreter/values/value.hpp"
#include "runtime/datum.hpp"

/// What a traced evaluation says of the program's work, beyond the ops that it runs. Each note
/// reaches the observer as a `Primitive` that gives None.
namespace tsensor {

class Interpreter;

namespace work_note {
/// The multiply-adds of a library's function that is modelled by its shapes alone.
inline constexpr std::string_view kCost = "cost";
/// What lies between these two is evaluated once, and runs as often as the first one says.
inline constexpr std::string_view kEnterRepetition = "enter_repetition";
inline constexpr std::string_view kLeaveRepetition = "leave_repetition";
/// The path and the tensor of a parameter that the running layer uses and does not hold.
inline constexpr std::string_view kParameter = "parameter";
/// Code that is not followed may have worked on tensors.
inline constexpr std::string_view kUnseen = "unseen";
/// The program has ended, and what follows is code that nothing called.
inline constexpr std::string_view kUncalled = "uncalled";
}  // namespace work_note

void note_work(Interpreter& in, std::string_view note, std::span<const Datum> arguments = {});
/// For a call of `function` that is not followed.
void note_unseen_work(Interpreter& in, const Value& function, std::span<const Value> given);

}  // namespace tsensor
