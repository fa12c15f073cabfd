#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "interpreter/syntax/source_file.hpp"

namespace tsensor {

inline constexpr std::size_t kLargestNotebook = std::size_t{256} << 20U;

/// A notebook's code cells as one Python text, line for line, without magics and shell lines.
struct Notebook {
  std::string text;
  std::vector<CellStart> cells;
};

/// A notebook in another language has no text. Throws ReadError.
Notebook parse_notebook(const std::string& path, std::string_view json);

}  // namespace tsensor
