#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "interpreter/syntax/source_file.hpp"

/// The text of a notebook's SourceFile: its code cells as they were typed, each under a header line
/// that no cell can hold. The text says everything, so an edited copy is a notebook too.
namespace tsensor::syntax {

/// Starts a header, and is not shown. It is ASCII's record separator.
inline constexpr char kCellMark = '\x1e';

struct Cell {
  /// From 1, counting cells of every type.
  int number = 0;
  /// Whether the notebook expects it to raise.
  bool may_raise = false;
  Span span;
};

void append_cell(std::string& text, int number, bool may_raise, std::string_view source);

/// Whether it ends in `.ipynb`, in either case.
bool is_notebook_name(std::string_view path);
bool is_notebook(std::string_view path, std::string_view text);
std::vector<Cell> cells_in(std::string_view text);
/// Where the cell that holds `offset` ends. Any other file is one cell.
std::uint32_t end_of_cell(const SourceFile& file, std::uint32_t offset);

/// The code that lasts, as a script: without IPython's syntax, and the cells that may raise.
std::string plain_python(std::string_view text);

}  // namespace tsensor::syntax
