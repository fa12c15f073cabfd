#pragma once

#include <optional>
#include <string>

#include "cli/lsp/open_files.hpp"
#include "cli/lsp/shape_index.hpp"

/// Diagnostics, quick fixes and shapes in the protocol's terms.
namespace tsensor::lsp {

/// A range in a file or in a cell.
struct Region {
  std::string uri;
  Range range;
};

/// Empty where an editor could show nothing, as in an entry or in a notebook that is not open.
std::optional<Region> region_of(const Location& location, const OpenFiles& files);
/// Where a diagnostic shows in the file called `name`: where it lies, or else at the call that
/// leaves that file. If no editor could show it where it lies, the file's start will do.
std::optional<Region> anchor_of(const Diagnostic& diagnostic, const std::string& name,
                                const OpenFiles& files);

/// For a diagnostic that has an anchor in the file called `name`.
Json json_of(const Diagnostic& diagnostic, const std::string& name, const OpenFiles& files);
Json quick_fixes_for(const Diagnostic& diagnostic, const std::string& name, const OpenFiles& files);

Json hover_at(const OpenFiles::Spot& spot, Point point, const ShapeIndex& shapes);
Json inlay_hints_in(const OpenFiles::Spot& spot, const Range& range, const ShapeIndex& shapes);

}  // namespace tsensor::lsp
