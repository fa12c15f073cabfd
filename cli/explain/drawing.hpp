#pragma once

#include <string>
#include <string_view>

#include "analyzer/explain/explanation.hpp"

namespace tsensor {

/// SVG elements, with their top left corner at the origin.
struct Drawing {
  std::string elements;
  int width = 0;
  int height = 0;
};

/// The width of a character of code, in pixels.
inline constexpr int kCodeAdvance = 9;

/// The CSS for the classes that drawings use.
std::string_view drawing_style();

/// A statement's code on one line, with a box under each of its tensors. Empty if it has none.
Drawing draw_statement(const SourceFile& file, const ExplainedStatement& statement);

}  // namespace tsensor
