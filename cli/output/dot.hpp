#pragma once

#include <string>
#include <vector>

#include "cli/output/terminal.hpp"
#include "cli/strings.hpp"

namespace tsensor {

/// A quoted Graphviz string that shows `lines` as they are, one below another.
inline std::string dot_label(std::vector<std::string> lines) {
  std::erase(lines, "");
  for (std::string& line : lines) {
    line = replaced(replaced(replaced(printable(line), "\\", "\\\\"), "\"", "\\\""), "&", "&amp;");
  }
  return "\"" + joined(lines, "\\n") + "\"";
}

}  // namespace tsensor
