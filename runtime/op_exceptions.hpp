#pragma once

#include <span>
#include <string_view>

#include "runtime/datum.hpp"
#include "runtime/failure.hpp"

namespace tsensor {

/// The exception class of an op that departs from its dialect's usual one for `fault`, or empty.
std::string_view exception_of_op(Library library, std::string_view op, Fault fault,
                                 std::span<const Datum> arguments);

}  // namespace tsensor
