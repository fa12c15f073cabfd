#pragma once

#include <span>

#include "analyzer/summary/layer_use.hpp"
#include "analyzer/summary/model_summary.hpp"

namespace tsensor {

/// The rows and totals for these outermost layers; without any, the total is the `program`'s. It
/// labels the symbols of their inputs and weights that have no name.
ModelSummary tabulate(std::span<const LayerUse> networks, const Work& program);

}  // namespace tsensor
