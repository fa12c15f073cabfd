#pragma once

#include <cstddef>
#include <string>

namespace tsensor {

inline constexpr std::size_t kLargestNotebook = std::size_t{256} << 20U;

/// The cells to check, as the text of a SourceFile. A notebook in another language has none. Throws
/// ReadError.
std::string read_notebook(const std::string& path, std::string json);

}  // namespace tsensor
