#pragma once

#include <optional>

#include "analyzer/summary/amounts.hpp"
#include "interpreter/observer.hpp"

namespace tsensor {

/// The products that an op sums, if it is one that sums products. Adding a bias is not counted.
std::optional<Amount> multiply_adds_of(const Primitive& primitive);

}  // namespace tsensor
