#pragma once

#include <doctest/doctest.h>

#include <ostream>
#include <string>

#include "tests/support/sandbox.hpp"

namespace tsensor::testing {

inline const std::string kWorking = "import numpy as np\ny = np.ones((2, 3)) @ np.ones((3, 4))\n";
/// Fails at line 4, column 5.
inline const std::string kBroken =
    "import numpy as np\nW = np.ones((5, 2))\nX = np.ones((3, 5))\nY = W @ X.T\n";
inline const std::string kBrokenCause =
    "Cause: @ on tensor operand W w/shape (5, 2) and operand X.T w/shape (5, 3)";

}  // namespace tsensor::testing
