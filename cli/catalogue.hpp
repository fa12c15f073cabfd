#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/output/terminal.hpp"

/// What the library models define, as `tsensor ops` and the REPL show it.
namespace tsensor {

/// A modelled module's own names, without helpers and the modules that it merely imports.
std::vector<std::string> public_names(std::string_view module);
std::vector<std::string> submodule_names(std::string_view module);

/// Each module, with how many names it has.
std::string describe_modules();
/// A module's names, or the signature and doc of everything called `name`, which may be spelled as
/// in a script (`np.dot`, `F.relu`). Throws UsageError if nothing is.
std::string describe_op(std::string_view name, Palette palette);
/// The text of `docs/ops.md`.
std::string ops_page();

}  // namespace tsensor
