#pragma once

#include <span>
#include <string_view>

#include "analyzer/diagnostic.hpp"

namespace tsensor {

/// A diagnostic code. The table is `docs/rules.md`, which is built into the program: each section
/// is headed by a code, and opens with `Error: `, `Warning: ` or `Note, off by default: ` and the
/// like, then a summary.
struct Rule {
  std::string_view code;
  Severity severity = Severity::Error;
  bool is_default = true;
  std::string_view summary;
  /// The whole section, in Markdown, without its heading.
  std::string_view page;
};

std::span<const Rule> rules();
const Rule* find_rule(std::string_view code);

}  // namespace tsensor
