#pragma once

#include <span>
#include <string>
#include <vector>

#include "analyzer/explain/explanation.hpp"
#include "analyzer/report.hpp"
#include "cli/output/terminal.hpp"

/// The forms in which `tsensor explain` shows a file.
namespace tsensor {

using Statements = std::span<const ExplainedStatement>;

/// The source, with the shapes that each statement gives beside it.
std::string render_listing(const SourceFile& file, Statements statements, Palette palette);
/// Each statement, then its expressions as a tree.
std::string render_trees(const SourceFile& file, Statements statements, Palette palette);
std::string render_trees_as_dot(Statements statements);

/// `left_out` is the number of statements that were not worth drawing.
std::string render_svg(const SourceFile& file, Statements statements, const Report& report,
                       std::size_t left_out);
std::string render_html(const SourceFile& file, Statements statements, const Report& report);

/// The last line worth showing: the end of the file, or of what ran before a failure.
int last_line_shown(const SourceFile& file, Statements statements);

}  // namespace tsensor
