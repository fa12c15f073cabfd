#pragma once

#include <string>

namespace tsensor {

/// `word` as a shell must be given it.
std::string shell_quoted(const std::string& word);

}  // namespace tsensor
