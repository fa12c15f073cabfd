#pragma once

#include <vector>

#include "analyzer/graph/graph.hpp"
#include "analyzer/inspection/repeats.hpp"

namespace tsensor {

/// The stretches of nodes that repeat earlier ones: the same ops on the same lines, with the same
/// shapes. They may differ in the numbers that they are given, as the turns of a loop do.
std::vector<Repeat> repeats_in(const Graph& graph);

}  // namespace tsensor
