#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace tsensor {

/// Removes the first character of `text`, which is not empty. If that is not valid UTF-8, removes
/// one byte and returns nothing.
std::optional<char32_t> take_character(std::string_view& text);
/// The offset of the first byte that is not valid UTF-8.
std::optional<std::size_t> first_invalid_byte(std::string_view text);

}  // namespace tsensor
