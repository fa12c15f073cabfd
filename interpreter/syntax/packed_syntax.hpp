#pragma once

#include <memory_resource>
#include <string>
#include <string_view>

#include "interpreter/syntax/parser.hpp"

namespace tsensor::syntax {

/// The parse of a text that has no syntax problems, as bytes. Throws std::length_error for a text
/// of 64 KiB or more.
std::string pack(std::string_view text);

/// What `parse` would give for the text, in a small part of the time. `packed` is not checked.
Parse unpack(std::string_view text, Packed packed, std::pmr::memory_resource& memory);

}  // namespace tsensor::syntax
