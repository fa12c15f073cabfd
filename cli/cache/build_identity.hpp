#pragma once

#include <string>

namespace tsensor {

/// Bytes that tell this build of the program from every other; empty if nothing does.
std::string build_identity();

}  // namespace tsensor
