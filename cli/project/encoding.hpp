#pragma once

#include <string>
#include <string_view>

namespace tsensor {

/// What the coding line of a Python file names. Empty if it has none, or if that is UTF-8.
std::string_view declared_encoding(std::string_view bytes);

/// A file's bytes in UTF-8, as its coding line says to read them. Throws ReadError.
std::string decode_source(const std::string& path, std::string bytes);

}  // namespace tsensor
