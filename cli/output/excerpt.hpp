#pragma once

#include <string>

#include "analyzer/diagnostic.hpp"
#include "cli/output/terminal.hpp"

namespace tsensor {

/// A diagnostic's numbered source lines, with the op marked in `ink` and each operand's shape under
/// it. `margin` is the width of the line numbers.
std::string render_excerpt(const Diagnostic& diagnostic, int margin, Ink ink, Palette palette);

}  // namespace tsensor
